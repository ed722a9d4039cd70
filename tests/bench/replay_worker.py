"""A clush worker that answers for every node with one node's recorded reply, and starts no process for any of them.

The first word of the command is a folder with a file for each step: what `nictune node` printed.
"""
import json
from pathlib import Path
from typing import Any

from ClusterShell.Worker.Exec import ExecWorker


class ReplayWorker(ExecWorker):
    def _create_clients(self, **kwargs: Any) -> None:
        self.recordings = Path(self.command.split()[0])
        self.command = "cat"  # hands clush's stdin, the request, to the method below
        self._add_client("replay", rank=0, **kwargs)

    def _on_node_msgline(self, node: str, msg: bytes, sname: str) -> None:
        request = json.loads(msg)
        mark, _, reply = (self.recordings / request["step"]).read_bytes().strip().split(b" ", 2)
        line = b" ".join((mark, request["nonce"].encode(), reply))
        for name in self.nodes:
            super()._on_node_msgline(name, line, sname)


WORKER_CLASS = ReplayWorker
