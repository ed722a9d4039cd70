#include "agent/nccl/nccl_log.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <thread>

#include "tests/unit/captures.h"

namespace nictune::nccl_test {

using testing::ElementsAre;
using testing::HasSubstr;

NcclResult parsed(const std::string& log) { return read_nccl_log(memory_file(log).get(), "job.log"); }

std::string run_of(const std::string& rows, const std::string& check = "0 OK") {
  return "# nThread 1 nGpus 1 minBytes 8 maxBytes 4096\n"
         "#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong\n" +
         rows + "# Out of bounds values : " + check + "\n# Avg bus bandwidth    : 12.5\n";
}

const std::string kSmall = "        1024   256   float   sum   -1   20.1   1.00   2.00   0   20.2   1.00   2.50   0\n";
const std::string kLarge = "        4096  1024   float   sum   -1   30.1  20.00  40.00   0   30.2  45.00  90.00   0\n";
const std::string kAllToAll = "     4096    64   float  none   -1   30.1  70.00  77.00   0   30.2  70.00  77.00 N/A\n";
const std::string kDebug = "gpu7:41:52 [3] NCCL INFO Channel 00/0 : 3[3] -> 4[4] via P2P/IPC\n";

TEST(NcclLog, TakesThePeakOutOfPlace) {
  EXPECT_EQ(parsed(run_of(kLarge + kDebug + kSmall)),
            (NcclResult{.busbw = 40, .peak_size = 4096, .rows = 2, .average = 12.5, .runs = 1}));
}

TEST(NcclLog, ReadsEveryLayout) {
  for (const std::string row : {"4096 1024 float sum 30.1 20.00 40.00 2e-07 30.2 45.00 90.00 2e-07\n",
                                "4096 2048 half sum -1 30123 20.00 40.00 N/A 30234 45.00 90.00 N/A\n",
                                "4096 1024 float sum -1 30.1 20.00 40.00 0 30.2 45.00 90.00 0 2026-01-02 10:00:00\n",
                                "[1,0]<stdout>:4096 1024 float sum -1 30.1 20.00 40.00 0 30.2 45.00 90.00 0\r\n"}) {
    const NcclResult result = parsed(run_of(row));
    EXPECT_EQ(result.busbw, 40) << row;
    EXPECT_EQ(result.failure, "") << row;
  }
  const NcclResult eleven = parsed(run_of("4096 512 float 30.1 20.00 40.00 0e+00 30.2 45.00 90.00 0e+00\n"));
  EXPECT_THAT(eleven.notes, ElementsAre(HasSubstr("no AllReduce run")));
}

TEST(NcclLog, ReadsElevenColumns) {
  const NcclResult result = parsed("# Collective test starting: all_reduce_perf\n" +
                                   run_of("4096 1024 float 30.1 20.00 40.00 0e+00 30.2 45.00 90.00 0e+00\n"));
  EXPECT_EQ(result.busbw, 40);
}

TEST(NcclLog, JoinsARowThatDebugLinesCut) {
  const std::string message = "        4096  1024   float   sum   -1";
  const std::string first = "   30.1  20.00  40.00   0";
  const std::string second = "   30.2  45.00  90.00   0";
  for (const auto& debug : {kDebug, "10-0-0-7" + kDebug, "[2026-01-02 10:00:00] " + kDebug}) {
    for (const auto& pieces : {Strings{message, debug, first, second}, Strings{message, first, debug, debug, second},
                               Strings{message, debug, first, debug, second, debug}}) {
      EXPECT_EQ(parsed(run_of(kSmall + join(pieces, "") + "\n")), parsed(run_of(kSmall + kLarge))) << join(pieces, "");
    }
  }
}

TEST(NcclLog, UsesTheLastAllReduce) {
  const NcclResult result = parsed(run_of(kLarge, "3 FAILED") + run_of(kSmall) + run_of(kAllToAll));
  EXPECT_EQ(result.busbw, 2);
  EXPECT_EQ(result.failure, "");
  EXPECT_THAT(result.notes, ElementsAre("the log has 3 runs; using the last AllReduce", "1 earlier run failed"));
}

TEST(NcclLog, TellsOtherCollectivesByTheirRows) {
  for (const std::string row : {"4096 128 float sum -1 30.1 20.00 40.00 0 30.2 45.00 90.00 0\n",        // ReduceScatter
                                "4096 1024 float sum 0 30.1 20.00 40.00 0 30.2 45.00 90.00 0\n",        // Reduce
                                "4096 1024 float sum -1 30.1 40.00 40.00 0 30.2 45.00 45.00 N/A\n"}) {  // SendRecv
    EXPECT_EQ(parsed(run_of(row)).busbw, std::nullopt) << row;
  }
}

TEST(NcclLog, FlagsWrongValuesWhereverTheyShow) {
  for (const auto& log : {run_of(kLarge, "2 FAILED"), run_of("8 2 float sum -1 9.1 0.00 0.00 0 9.2 0.00 0.00 1e+06\n"),
                          run_of(kLarge) + run_of(kAllToAll, "1 FAILED")}) {
    EXPECT_TRUE(parsed(log).wrong_values) << log;
    EXPECT_THAT(parsed(log).failure, HasSubstr("wrong values"));
  }
}

TEST(NcclLog, FlagsARunThatFailedOrNeverEnded) {
  EXPECT_THAT(parsed(kSmall + kLarge).failure, HasSubstr("log ends before"));
  EXPECT_THAT(parsed(run_of(kLarge) + "# nThread 1 nGpus 1\n").failure, HasSubstr("log ends before"));
  EXPECT_EQ(parsed(run_of(kLarge) + "gpu7: Test CUDA failure a.cu:9 '\x1b'\n").failure,
            "Test CUDA failure a.cu:9 '\\x1b'");
}

TEST(NcclLog, AGarbledRowCannotLowerThePeak) {
  for (const std::string row : {"4096 1024 float sum -1 30,1 20,00 40,00 0 30,2 45,00 90,00 0\n",
                                "4096 1024 float sum -1 30.1 20.00 40.00 0 30.2 45.00 90.00\n"}) {
    const NcclResult result = parsed(run_of(kSmall + row));
    EXPECT_EQ(result.busbw, std::nullopt);
    EXPECT_THAT(result.notes, ElementsAre(HasSubstr("row for 4096 bytes")));
  }
}

TEST(NcclLog, RefusesWhatIsSomethingElse) {
  const auto refusal = [](const std::string& text) { return usage_error_of([&] { parsed(text); }); };
  EXPECT_EQ(refusal(""), "job.log: not the output of nccl-tests: it is empty");
  EXPECT_THAT(refusal("epoch 1 loss 0.3\n"), HasSubstr("no table"));
  EXPECT_THAT(refusal("# nThread 1 nGpus 1\r# Using devices\r"), HasSubstr("bare carriage returns"));
  EXPECT_THAT(refusal(kDebug), HasSubstr("debug lines but no table"));
  EXPECT_THAT(refusal(std::string("\xff\xfe#\0 \0", 6)), HasSubstr("UTF-16"));
  const Descriptor folder(open("/", O_RDONLY));
  EXPECT_THAT(usage_error_of([&] { read_nccl_log(folder.get(), "/"); }), HasSubstr("Is a directory"));
}

TEST(NcclLog, StreamsAPipeAndEchoesEveryByte) {
  std::string log = std::string(300'000, 'x') + "\n";
  for (int line = 0; line < 3000; ++line) log += kDebug;
  log += run_of(kLarge);
  Pipe pipe = make_pipe();
  const std::jthread writer([&, end = std::move(pipe.write_end)] {
    for (std::size_t at = 0; at < log.size(); at += 97) write_all(end.get(), std::string_view(log).substr(at, 97));
  });
  const Descriptor echo = memory_file();
  EXPECT_EQ(read_nccl_log(pipe.read_end.get(), "-", echo.get()), parsed(run_of(kLarge)));
  lseek(echo.get(), 0, SEEK_SET);
  EXPECT_TRUE(read_all(echo.get()) == log);
}

using NcclCaptures = CaptureTest;

TEST_F(NcclCaptures, GiveTheAnswersOfTheIndex) {
  const std::map<std::string, NcclResult> answers = {
      {"h100-16rank", {338.82, 8589934592, 31, 70.742, 1}},
      {"then-alltoall-2.18.2",
       {48.29, 8589934592, 24, 21.8903, 2, false, "", {"the log has 2 runs; using the last AllReduce"}}},
      {"old-layout-info", {2.60, 2147483648, 7, 1.16154, 1}},
      {"failed-wrong-values", {7.50, 67108864, 8, 3.02663, 1, true, "the run computed wrong values"}},
      {"failed-init-no-table",
       {.runs = 1,
        .failure =
            "Test NCCL failure common.cu:1119 'unhandled system error (run with NCCL_DEBUG=INFO for details) / '"}}};
  for (const auto& [name, answer] : answers) {
    for (const auto& log : forms_of("nccl-tests/allreduce-" + name + ".txt", "mpirun -np 16 all_reduce_perf")) {
      EXPECT_EQ(to_text(parsed(log)), to_text(answer)) << log;
    }
  }
}

}  // namespace nictune::nccl_test
