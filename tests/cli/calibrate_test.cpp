#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cli/invoke.h"
#include "cost/kernel_model.h"
#include "cost/products.h"
#include "frontends/common/read_cluster.h"
#include "study/calibrate/least_squares.h"

namespace streamsim {
namespace {

using ::testing::HasSubstr;

// A card whose copies take 9 us and reach 60% of an H100's bandwidth.
std::string copies(const std::string& device = "my card") {
  std::string table = "device,op,read_bytes,write_bytes,time_us\n";
  for (std::int64_t bytes = 1 << 26; bytes < (std::int64_t{1} << 33); bytes += bytes / 3)
    table += fmt::format("{},custom,{},{},{}\n", device, bytes, bytes,
                         9 + 2.0 * static_cast<double>(bytes) / (0.6 * 3.35e6));
  return table;
}

nlohmann::json first_kernels(const Invocation& run) { return nlohmann::json::parse(run.out)["kernels"][0]; }

TEST(LeastSquares, FindsALine) {
  const auto x = least_squares(
      [](std::span<const double> p, std::span<double> r) {
        for (int t = 0; t < 3; ++t) r[t] = p[0] + p[1] * t - (1 + 2 * t);
      },
      3, {0, 0});
  EXPECT_NEAR(x[0], 1, 1e-6);
  EXPECT_NEAR(x[1], 2, 1e-6);
}

TEST(Calibrate, LearnsACardAndWritesAFileThatExtendsTheBase) {
  const ScratchFolder folder;
  const std::string table = folder.write("streaming.csv", copies());
  const std::string base = folder.write("base.yaml", "extends: h100-sxm-datasheet\nprice_per_hour: 3\n");
  const Invocation fit = invoke({"calibrate", "--device", base, table, "--output", folder.path("mine.yaml"), "--json"});
  EXPECT_GT(first_kernels(fit)["error_before"], 0.25);
  EXPECT_LT(first_kernels(fit)["error_held_apart"], 0.02);

  const Device mine = load_device(folder.path("mine.yaml"));
  EXPECT_EQ(mine.price_per_hour, 3);
  EXPECT_NEAR(streaming_model.fit_on(mine)[1], 0.6, 0.02);
  const Invocation check = invoke({"calibrate", "--device", folder.path("mine.yaml"), table, "--check", "--json"});
  EXPECT_NEAR(first_kernels(check)["error_before"], first_kernels(fit)["error_after"], 1e-3);
}

// A stack whose matmuls take 6 us longer than the H100's own.
std::string slow_matmuls() {
  const Device device = load_device("h100-sxm");
  std::string table = "device,software,m,n,k,time_us\n";
  for (std::int64_t m = 1; m < 9000; m *= 4)
    for (const std::int64_t width : {512, 2048, 8192})
      table += fmt::format("h100-sxm,My-Engine,{},{},{},{}\n", m, width, width,
                           6 + 1e6 * testing::estimate_of(Matmul{1, m, width, width}, device).seconds);
  return table;
}

TEST(Calibrate, LearnsAStackAndLeavesTheDeviceAndOtherStacksAlone) {
  const ScratchFolder folder;
  const std::string table = folder.write("gemm.csv", slow_matmuls());
  const std::string file = folder.path("mine.yaml");
  const Invocation fit = invoke({"calibrate", "--device", "h100-sxm", table, "--output", file, "--json"});
  EXPECT_EQ(first_kernels(fit)["name"], "my_engine.matmul.bf16");
  EXPECT_GT(first_kernels(fit)["error_before"], 0.25);
  EXPECT_LT(first_kernels(fit)["error_held_apart"], 0.06);
  EXPECT_EQ(first_kernels(invoke({"calibrate", "--device", file, table, "--check", "--json"}))["error_before"],
            first_kernels(fit)["error_after"]);
  EXPECT_EQ(load_device(file).calibration, load_device("h100-sxm").calibration);
  EXPECT_EQ(load_device(file).stacks->size(), load_device("h100-sxm").stacks->size() + 1);
  EXPECT_LT(first_kernels(invoke({"calibrate", "--pool", table, "--output", file, "--json"}))["error_after"], 0.06);
}

TEST(Calibrate, RefusesAStackForWhatAllStacksShare) {
  const ScratchFolder folder;
  const std::string table = folder.write("rows.csv", "software,op,ranks,bytes,time_us\nvllm,all_reduce,8,1024,9\n");
  EXPECT_THAT(invoke({"calibrate", "--device", "h100-sxm", table, "--check"}).err, HasSubstr("fitted by 'software'"));
}

TEST(Calibrate, TakesOnlyItsOwnDevicesRows) {
  const ScratchFolder folder;
  const std::string table = folder.write("both.csv", copies("h100_sxm") + "l40s,custom,1,1,5\n");
  EXPECT_EQ(first_kernels(invoke({"calibrate", "--device", "l40s", table, "--check", "--json"}))["rows"], 1);
  EXPECT_THAT(invoke({"calibrate", "--device", "gb200", table, "--check"}).err, HasSubstr("--rows"));
}

TEST(Calibrate, LearnsTheSlowdownBesideAnAllReduce) {
  const ScratchFolder folder;
  std::string table = "dtype,m,n,k,ranks,beside_bytes,alone_us,time_us\n";
  for (int m = 8192; m <= 65536; m += 8192) table += fmt::format("bf16,{},8192,8192,8,268435456,1000,1600\n", m);
  const Invocation fit = invoke(
      {"calibrate", "--device", "h100-sxm", folder.write("o.csv", table), "--output", folder.path("d.yaml"), "--json"});
  EXPECT_EQ(first_kernels(fit)["name"], "overlap");
  EXPECT_LT(first_kernels(fit)["error_after"], 0.05);
}

// All-gathers that take 300 us and then reach 30 GB/s on each of 8 ports.
std::string gathers(int ranks, int least_power, int most_power) {
  std::string table = "op,ranks,bytes,time_us\n";
  for (std::int64_t bytes = std::int64_t{1} << least_power; bytes <= std::int64_t{1} << most_power; bytes *= 4)
    table += fmt::format("all_gather,{},{},{}\n", ranks, bytes, 300 + static_cast<double>(bytes) / 240e3);
  return table;
}

nlohmann::json gather_on(const std::string& device, int ranks, const std::string& bytes) {
  return nlohmann::json::parse(
      invoke({"run", "--device", device, "--set", fmt::format("cluster.devices={}", ranks), "--set",
              fmt::format("graph.ops=[{{name: a, op: all_gather, bytes: {}}}]", bytes), "--json"})
          .out);
}

TEST(Calibrate, LargeMessagesBetweenNodesMoveNeitherTheNodeNorTheFixedCosts) {
  const ScratchFolder folder;
  const std::string file = folder.path("mine.yaml");
  const Invocation fit = invoke(
      {"calibrate", "--device", "h100-sxm", folder.write("t.csv", gathers(32, 28, 34)), "--output", file, "--json"});
  EXPECT_LT(first_kernels(fit)["error_after"], 0.06);
  const Device before = load_device("h100-sxm");
  const Device after = load_device(file);
  const std::vector<double> old_values = collective_model.values_on(before);
  for (std::size_t index = 0; const Parameter& parameter : collective_model.parameters) {
    if (!has_word("network_link network_fill network_relay", parameter.name)) {
      EXPECT_DOUBLE_EQ(collective_model.fit_on(after)[index], Fit(collective_model.parameters, old_values)[index])
          << parameter.name;
    }
    ++index;
  }
  EXPECT_EQ(after.errors, before.errors);
  EXPECT_TRUE(gather_on(file, 32, "1 GiB")["warnings"].empty());
  EXPECT_TRUE(gather_on(file, 8, "8 KiB")["warnings"].empty());
  EXPECT_THAT(gather_on(file, 32, "8 KiB")["warnings"].dump(),
              HasSubstr("256 MiB to 16 GiB on 32 ranks, so the times of smaller messages"));
  EXPECT_THAT(gather_on(file, 64, "1 GiB")["warnings"].dump(), HasSubstr("larger groups"));
}

TEST(Calibrate, ASecondFitWidensTheMeasuredRange) {
  const ScratchFolder folder;
  const std::string first = folder.path("first.yaml");
  const std::string second = folder.path("second.yaml");
  invoke(
      {"calibrate", "--device", "h100-sxm-datasheet", folder.write("a.csv", gathers(32, 28, 30)), "--output", first});
  invoke({"calibrate", "--device", first, folder.write("b.csv", gathers(16, 10, 12)), "--output", second});
  EXPECT_THAT(invoke({"show", second}).out, HasSubstr("1 KiB to 1 GiB on 16 to 32 ranks"));
  EXPECT_THAT(gather_on(second, 8, "1 GiB")["warnings"].dump(),
              HasSubstr("not calibrated for collectives inside a node"));
}

// An nccl-tests log of all-reduces on 8 H100s, from 64 MiB on, that take 70 us and then reach this bus bandwidth.
std::string all_reduces(double gigabytes_a_second) {
  std::string log = "# Collective test starting: all_reduce_perf\n";
  for (int rank = 0; rank < 8; ++rank)
    log += fmt::format("# Rank {} Group 0 Pid 7 on a device 0 [0x07] NVIDIA H100 80GB HBM3\n", rank);
  log += "# out-of-place\n# size count type redop root time algbw busbw #wrong\n";
  for (std::int64_t bytes = 1 << 26; bytes < std::int64_t{1} << 33; bytes *= 4)
    log += fmt::format("{} 1 float sum -1 {} {} {} 0\n", bytes,
                       70 + static_cast<double>(bytes) * 1.75e-3 / gigabytes_a_second, gigabytes_a_second / 1.75,
                       gigabytes_a_second);
  return log;
}

class OneCollective : public ::testing::Test {
 protected:
  Invocation fit(const std::string& device, double gigabytes_a_second) const {
    return invoke({"calibrate", "--device", device, folder.write("a.log", all_reduces(gigabytes_a_second)), "--output",
                   file, "--json", "--jobs", "1"});
  }
  double change_in_gather() const {
    return gather_on(file, 8, "1 GiB")["makespan_s"].get<double>() /
           gather_on("h100-sxm", 8, "1 GiB")["makespan_s"].get<double>();
  }

  ScratchFolder folder;
  std::string file = folder.path("mine.yaml");
};

TEST_F(OneCollective, AFastAllReduceLeavesTheRingAlone) {
  const Invocation run = fit("h100-sxm", 480);
  EXPECT_LT(first_kernels(run)["error_after"], 0.05);
  EXPECT_NEAR(change_in_gather(), 1, 0.02);
  EXPECT_THAT(run.err, HasSubstr("measures all_gather, reduce_scatter, all_to_all"));
  EXPECT_THAT(run.err, ::testing::Not(HasSubstr("is taken for")));
}

TEST_F(OneCollective, ASlowAllReduceShowsASlowRing) {
  EXPECT_LT(first_kernels(fit("h100-sxm", 150))["error_after"], 0.05);
  EXPECT_GT(change_in_gather(), 1.5);
}

TEST_F(OneCollective, LeavesADataSheetItsError) {
  fit("h100-sxm-datasheet", 400);
  EXPECT_EQ(load_device(file).errors.at("collective"), 0.2);
}

TEST_F(OneCollective, OfAnotherGpuGetsWarnings) {
  const Invocation run = fit("a100-sxm", 600);
  EXPECT_THAT(run.err, HasSubstr("measured on 'NVIDIA H100 80GB HBM3', and is taken for 'a100-sxm'"));
  EXPECT_THAT(run.err, HasSubstr("upper bound of"));
  EXPECT_GE(first_kernels(run)["worst_error"], first_kernels(run)["error_after"]);
}

TEST(Calibrate, ABlankDtypeGetsANote) {
  const ScratchFolder folder;
  const auto notes_on = [&](const std::string& table) {
    return invoke({"calibrate", "--device", "h100-sxm", folder.write("t.csv", table), "--check"}).err;
  };
  EXPECT_THAT(notes_on("dtype,m,n,k,time_us\nfp8,8,8,8,3\n,8,8,8,3\n"), HasSubstr("t.csv:3: a blank 'dtype'"));
  EXPECT_THAT(notes_on("m,n,k,DType,time_us\n8,8,8,,3\n"), HasSubstr("bf16, in 1 row"));
  EXPECT_EQ(notes_on("m,n,k,weight_dtype,time_us\n8,8,8,,3\n"), "");
}

TEST(Calibrate, KeepsEveryFileThatTheOutputExtends) {
  const ScratchFolder folder;
  const std::string table = folder.write("t.csv", copies());
  const std::string first = folder.write("first.yaml", "extends: h100-sxm-datasheet\nprice_per_hour: 3\n");
  const std::string second = folder.write("second.yaml", "extends: first.yaml\n");
  for (const std::string& output : {first, second})
    EXPECT_THAT(invoke({"calibrate", "--device", second, table, "--output", output}).err, HasSubstr("would overwrite"));
  EXPECT_EQ(load_device(second).price_per_hour, 3);
}

TEST(Calibrate, SaysWhenAFitShouldNotBeTrusted) {
  const ScratchFolder folder;
  const auto notes_on = [&](const std::string& table) {
    return invoke(
               {"calibrate", "--device", "h100-sxm", folder.write("t.csv", table), "--output", folder.path("d.yaml")})
        .err;
  };
  EXPECT_THAT(notes_on("m,n,k,time_us\n4096,4096,4096,0.2\n"), HasSubstr("in microseconds"));
  EXPECT_THAT(notes_on("m,n,k,time_us\n4096,4096,4096,200\n"), HasSubstr("rests on 1 row"));
  EXPECT_EQ(notes_on(copies("h100-sxm")), "");
}

TEST(Calibrate, ADraftTokenMoreDoesNotExpandTheLatentCache) {
  const ScratchFolder folder;
  const std::string table = folder.write("t.csv", "batch,q_len,kv_len,heads,time_us\n64,9,32768,128,1\n");
  EXPECT_EQ(first_kernels(invoke({"calibrate", "--device", "h100-sxm", table, "--check", "--json"}))["name"],
            "decode_latent");
}

TEST(Calibrate, BadInputWritesNothing) {
  const ScratchFolder folder;
  for (const auto& [table, cause] : {std::pair{"m,n,k,time_us\n8,8,8,0\n", "t.csv:2:7"},
                                     {"m,n,k,time_us\n", "no rows"},
                                     {"m,n,k,dtype,time_us\n8,8,8,fp4,3\n", "no fp4"},
                                     {"op,ranks,bytes,time_us\nsend,8,8,3\n", "a send has 2"},
                                     {"op,bytes,time_us\nall_reduce,8,3\n", "'ranks'"}}) {
    const Invocation run =
        invoke({"calibrate", "--device", "h100-sxm", folder.write("t.csv", table), "--output", folder.path("d.yaml")});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(folder.path("d.yaml")));
  }
}

}  // namespace
}  // namespace streamsim
