# Installed from the node's own repositories, unless a tarball is given.
nictune_package: nictune
# A tarball on the control node, and where to unpack it.
nictune_tarball: ""
nictune_prefix: "{{ '/usr/local' if nictune_tarball else '/usr' }}"
# Enable and start the agent.
nictune_agent: "{{ not nictune_root }}"

# Files on the control node, for /etc/nictune/profiles.
nictune_profile_files: []
# The name of the profile to apply. Empty: only install.
nictune_profile: ""
# Why, for the journal.
nictune_reason: Ansible
# A reason to go on without a diagnosis that allows the change. Empty: the gate decides, and a refusal fails the play.
nictune_override: ""

# A virtual node's folder, for a rehearsal.
nictune_root: ""
