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
