#include "report/studies/pareto.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/syntax/emit.h"
#include "report/export/csv.h"
#include "report/html/study_pages.h"
#include "report/studies/plan.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

const SteadyRates& steady_of(const Option& point) { return *point.performance->steady; }
const char* pools_name(bool is_split) { return is_split ? "disaggregated" : "pooled"; }

bool is_on(const Frontier& frontier, const Option& point) {
  return std::ranges::any_of(frontier.points, [&](const Option& other) {
    return steady_of(other).tokens_per_s_per_user == steady_of(point).tokens_per_s_per_user &&
           steady_of(other).tokens_per_s_per_device == steady_of(point).tokens_per_s_per_device;
  });
}

std::string curve_label(const Curve& curve) {
  return fmt::format("{}, {}", device_label(curve.device), pools_name(curve.is_split));
}

std::string frontier_question(const Frontier& frontier) {
  return fmt::format("Frontier of output for a device against speed for a user: {}.", limits_text(frontier.spec));
}

std::string frontier_answer(const Frontier& frontier) {
  if (frontier.points.empty()) return "No deployment reaches a steady state within the limits.";
  const auto rates = [](const Option& point) {
    return fmt::format("{} tokens/s for each device at {} for each user",
                       rounded(steady_of(point).tokens_per_s_per_device),
                       rounded(steady_of(point).tokens_per_s_per_user));
  };
  if (frontier.points.size() == 1) return fmt::format("The best is {}.", rates(frontier.points.front()));
  return fmt::format("From {}, to {}.", rates(frontier.points.front()), rates(frontier.points.back()));
}

// The output for a device at this speed for a user, between two points of the curve. Nothing where it is not so fast.
std::optional<double> output_at(const Curve& curve, double speed) {
  const auto faster = std::ranges::find_if(
      curve.points, [&](const Option& point) { return steady_of(point).tokens_per_s_per_user >= speed; });
  if (faster == curve.points.end()) return std::nullopt;
  const SteadyRates& right = steady_of(*faster);
  if (faster == curve.points.begin()) return right.tokens_per_s_per_device;
  const SteadyRates& left = steady_of(*std::prev(faster));
  return std::lerp(left.tokens_per_s_per_device, right.tokens_per_s_per_device,
                   (speed - left.tokens_per_s_per_user) / (right.tokens_per_s_per_user - left.tokens_per_s_per_user));
}

std::string gain_of_two_pools(const Curve& pooled, const Curve& split) {
  constexpr double notable = 1.05;
  std::pair<double, double> most;  // the gain, and the speed
  for (const Option& point : split.points) {
    const SteadyRates& steady = steady_of(point);
    if (const std::optional<double> output = output_at(pooled, steady.tokens_per_s_per_user))
      most = std::max(most, {steady.tokens_per_s_per_device / *output, steady.tokens_per_s_per_user});
  }
  if (most.first < notable)
    return fmt::format("On {}, disaggregation gains less than 5% at any speed that one pool reaches.",
                       device_label(split.device));
  return fmt::format("On {}, disaggregation gains most at {} tokens/s for each user: {:.2f} times the output.",
                     device_label(split.device), rounded(most.second), most.first);
}

std::string frontier_remark(const Frontier& frontier) {
  if (frontier.closest)
    return fmt::format("The last that was tried ({}) fails: {}.", settings_text(frontier.closest->settings),
                       spelt_out(frontier.closest->reason));
  const std::vector<Curve>& curves = frontier.curves;
  Words sentences;
  for (std::size_t i = 1; i < curves.size(); ++i)
    if (curves[i].is_split && !curves[i - 1].is_split && curves[i].device == curves[i - 1].device)
      sentences.push_back(gain_of_two_pools(curves[i - 1], curves[i]));
  return join(sentences, " ");
}

std::set<LimitedTime> tabled_times(const PlanSpec& spec) {
  std::set<LimitedTime> metrics;
  for (const Limit& limit : spec.limits) metrics.insert(limit.metric);
  if (!spec.ttft_limit()) metrics.insert(ttft_p50);
  return metrics;
}

// The columns of the times go before the last two.
Page::Table curve_table(const Frontier& frontier, const Curve& curve, Words columns) {
  for (const LimitedTime metric : tabled_times(frontier.spec))
    columns.emplace(columns.end() - 2, limited_time_names.at(metric));
  const bool has_price = steady_of(curve.points.front()).price_per_million_tokens.has_value();
  if (!has_price) columns.erase(columns.begin() + 3);
  Page::Table table{std::move(columns)};
  for (const Option& point : curve.points) {
    const SteadyRates& steady = steady_of(point);
    std::vector<Page::Cell> cells{{is_on(frontier, point) ? "*" : ""},
                                  {rounded(steady.tokens_per_s_per_user), steady.tokens_per_s_per_user},
                                  {rounded(steady.tokens_per_s_per_device), steady.tokens_per_s_per_device}};
    if (has_price)
      cells.push_back({dollars(steady.price_per_million_tokens.value_or(0)), steady.price_per_million_tokens});
    for (const LimitedTime metric : tabled_times(frontier.spec))
      cells.push_back(cell_of(point.performance->times.at(metric)));
    cells.insert(cells.end(), {Page::Cell{with_commas(point.performance->devices), point.performance->devices},
                               Page::Cell{layout_text(point.settings)}});
    table.rows.push_back(std::move(cells));
  }
  return table;
}

void write_points(JsonWriter& json, const Frontier& frontier, const std::vector<Option>& points) {
  json.array(lines, [&] {
    for (const Option& point : points) {
      json.object(lines, [&] {
        const SteadyRates& steady = steady_of(point);
        json.key("tokens_per_s_per_user").value(steady.tokens_per_s_per_user);
        json.key("tokens_per_s_per_device").value(steady.tokens_per_s_per_device);
        if (steady.price_per_million_tokens)
          json.key("price_per_million_tokens").value(*steady.price_per_million_tokens);
        write_figures(json, point, frontier.spec);
        write_settings(json.key("settings"), point.settings);
        json.key("scenario").literal(frontier.document.with_values(point.settings).to_json());
        json.key("launch").value(point.launch, lines);
      });
    }
  });
}

}  // namespace

std::string text_report(const Frontier& frontier) {
  std::string curves;
  for (const Curve& curve : frontier.curves) {
    const Page::Table points = curve_table(frontier, curve, {"", "user", "device", "a million", "devices", "settings"});
    Table table("l" + std::string(points.columns.size() - 2, 'r') + "w");
    table.add(points.columns);
    for (const std::vector<Page::Cell>& row : points.rows) {
      Words cells(row.size());
      std::ranges::transform(row, cells.begin(), &Page::Cell::text);
      table.add(cells);
    }
    curves +=
        section(curve_label(curve) + ": output tokens/s for each user and device; * is on the frontier", table.text());
  }
  const std::string remark = frontier_remark(frontier);
  return paragraph(frontier_question(frontier), "") + "\n" + paragraph(frontier_answer(frontier), "") +
         (remark.empty() ? "" : paragraph(remark)) + curves + terms_text(curves);
}

std::string json_report(const Frontier& frontier) {
  JsonWriter json;
  const auto write_curve = [&](const Curve& curve) {
    json.key("device").value(curve.device);
    json.key("pools").value(pools_name(curve.is_split));
    write_points(json.key("points"), frontier, curve.points);
  };
  json.object(lines, [&] {
    json.key("version").value(1);
    write_points(json.key("points"), frontier, frontier.points);
    json.key("curves").array(lines, [&] {
      for (const Curve& curve : frontier.curves) json.object(lines, [&] { write_curve(curve); });
    });
    json.key("warnings").value(frontier.warnings, lines);
  });
  return std::move(json).finish();
}

// Each setting that any point has gets a column.
std::string csv_report(const Frontier& frontier) {
  Words keys;
  for (const Curve& curve : frontier.curves)
    for (const Option& point : curve.points)
      for (const Setting& setting : point.settings)
        if (setting.key != "cluster.device" && std::ranges::count(keys, setting.key) == 0) keys.push_back(setting.key);
  Words head = split(
      "device pools on_frontier tokens_per_s_per_user tokens_per_s_per_device price_per_million_tokens "
      "devices ttft_p50_s ttft_p99_s tpot_p99_s",
      ' ');
  head.insert(head.end(), keys.begin(), keys.end());
  std::string text = csv_row(head);
  const auto number = [](std::optional<double> value) { return value ? fmt::format("{:.6g}", *value) : ""; };
  for (const Curve& curve : frontier.curves) {
    for (const Option& point : curve.points) {
      const SteadyRates& steady = steady_of(point);
      Words cells{curve.device,
                  pools_name(curve.is_split),
                  is_on(frontier, point) ? "true" : "false",
                  number(steady.tokens_per_s_per_user),
                  number(steady.tokens_per_s_per_device),
                  number(steady.price_per_million_tokens),
                  std::to_string(point.performance->devices)};
      for (const LimitedTime metric : {ttft_p50, ttft_p99, tpot_p99})
        cells.push_back(number(seconds(point.performance->times.at(metric))));
      for (const std::string& key : keys) {
        const auto setting = std::ranges::find(point.settings, key, &Setting::key);
        cells.push_back(setting == point.settings.end() ? "" : to_inline(setting->value));
      }
      text += csv_row(cells);
    }
  }
  return text;
}

Page pareto_page(const Frontier& frontier) {
  const Page::Axis speed{"Output tokens a second for each user"};
  Page::Plot output{"Higher and further right is better", speed, {"Output tokens a second for each device"}};
  Page::Plot price{
      "Lower and further right is better", speed, {"Dollars for a million output tokens", Page::Unit::plain, true}};
  Page page{.title = "Frontier", .answer = frontier_answer(frontier), .sections = {{.heading = "The curves"}}};
  for (const Curve& curve : frontier.curves) {
    output.series.push_back({curve_label(curve)});
    price.series.push_back({curve_label(curve)});
    for (const Option& point : curve.points) {
      const SteadyRates& steady = steady_of(point);
      const std::string label = fmt::format("{}: {}", hardware_text(point.hardware), layout_text(point.settings));
      output.series.back().points.push_back({steady.tokens_per_s_per_user, steady.tokens_per_s_per_device, label});
      if (steady.price_per_million_tokens)
        price.series.back().points.push_back({steady.tokens_per_s_per_user, *steady.price_per_million_tokens, label});
    }
    page.sections.push_back({.heading = curve_label(curve),
                             .table = curve_table(frontier, curve,
                                                  {"Frontier", "Tokens/s a user", "Tokens/s a device",
                                                   "A million tokens", "Devices", "Settings"})});
  }
  Page::Section& first = page.sections.front();
  first.paragraph = fmt::format(
      "{} Larger batches get more from each device, and slow each user down. A pooled deployment reads prompts and "
      "writes answers on the same devices, and a disaggregated one has a pool for each. {}",
      frontier_question(frontier), frontier_remark(frontier));
  for (const Page::Plot* plot : {&output, &price})
    if (std::ranges::any_of(plot->series, [](const Page::Series& series) { return !series.points.empty(); }))
      first.plots.push_back(*plot);
  add_terms(page);
  return page;
}

}  // namespace streamsim
