#include "tests/e2e/leak_fixture.hpp"

namespace foldgrid::test {
BOOST_FIXTURE_TEST_SUITE(subjects_test, LeakFixture)

BOOST_AUTO_TEST_CASE(a_subject_becomes_the_group_under_any_name) {
  struct TestCase {
    std::string name;
    std::string prefix;
    std::size_t subject_count;
    double flip_probability;
  };
  for (const auto& [name, prefix, subject_count, flip_probability] :
       {TestCase{"patient", "P", 100, 0}, TestCase{"who", "", 60, 0},
        TestCase{"unit", "u", 40, 0.1}, TestCase{"patient_id", "p", 9, 0},
        TestCase{"c7", "10", 6, 0}, TestCase{"c7", "s", 8, 0.05}}) {
    BOOST_TEST_CONTEXT(name << " with " << subject_count << " values") {
      const std::vector<std::uint32_t> labels = draw_balanced_labels(subject_count);
      const std::vector<std::uint32_t> heights = random.draw_permutation(subject_count);
      write_table(name + ",height,label", 500, [&](std::size_t) {
        const std::size_t subject = random.draw_index(subject_count);
        return std::format("{}{},{:.3f},{}", prefix, subject,
                           150 + heights[subject] + random.draw_uniform() / 2,
                           labels[subject] ^ (random.draw_uniform() < flip_probability ? 1U : 0U));
      });
      const CommandResult command_result = run_init();
      BOOST_TEST(contains_substrings(command_result.out,
                                     {"\ngroup = \"" + name + '"', "\nheight = ",
                                      std::format("\nk = {}", std::min(subject_count, 10UZ))}));
      BOOST_TEST(contains_substrings(command_result.err, {"will stay in one fold"}));
      expect_no_finding(subject_count < 10 ? 0.9 : 0.7);
      BOOST_TEST(
          contains_substrings(check_type("bins(height, 4)"), {"set group = \"" + name + '"'}));
      BOOST_TEST(!check_type("bins(height, 4)", "group = '" + name + "'").contains("share"));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_suggested_group_is_valid_toml) {
  write_subjects(
      "lab\u00a0unit", 40, 400, [](std::size_t row) { return row % 40; },
      [](std::size_t subject, std::size_t) { return make_word(subject); });
  const std::string key = "group = \"lab\u00a0unit\"";
  BOOST_TEST(contains_substrings(check_type("bins(height, 4)"), {"set " + key}));
  BOOST_TEST(!check_type("bins(height, 4)", key).contains("share"));
}

BOOST_AUTO_TEST_CASE(subjects_numbered_label_by_label_are_grouped) {
  const std::vector<std::uint32_t> heights = random.draw_permutation(30);
  write_table("n,height,label", 300, [&](std::size_t row) {
    return std::format("{},{:.3f},{}", row / 10, heights[row / 10] + random.draw_uniform(),
                       row < 150);
  });
  BOOST_TEST(contains_substrings(run_init().out, {"\ngroup = \"n\""}));
  expect_no_finding(0.7);
}

BOOST_AUTO_TEST_CASE(a_subject_with_long_values_is_grouped_and_its_words_are_kept) {
  for (const std::string name : {"title", "author"}) {
    const auto make_name = [](std::size_t subject, std::size_t) {
      return "The University of " + make_word(subject);
    };
    // From 20 distinct texts on, the rule for copies of a text groups the rows first.
    write_subjects(name, 40, 400, [](std::size_t row) { return row / 10; }, make_name);
    run_init();
    expect_no_finding(0.7);
    BOOST_TEST(contains_substrings(check_type("height"), {"360 of 400 rows are copies"}));

    write_subjects(name, 18, 396, [](std::size_t row) { return row / 22; }, make_name);
    BOOST_TEST(contains_substrings(run_init().out,
                                   {"\ngroup = \"" + name + '"', "\n" + name + " = \"words("}));
    expect_no_finding(0.7);
    BOOST_TEST(contains_substrings(check_type("height"), {"set group = \"" + name + '"'}));
  }
}

BOOST_AUTO_TEST_CASE(a_subject_with_skewed_row_counts_is_grouped) {
  write_subjects(
      "handle", 120, 600, [](std::size_t row) { return row < 120 ? row : 480 / (row - 119) % 120; },
      [](std::size_t subject, std::size_t) { return make_word(subject); });
  BOOST_TEST(contains_substrings(run_init().out, {"\ngroup = \"handle\""}));
  BOOST_TEST(!run_grid().beats_majority);
}

BOOST_AUTO_TEST_CASE(few_subjects_are_grouped_if_a_category_depends_on_them) {
  write_table("cage,food,noise,label", 300, [&](std::size_t row) {
    const std::size_t cage = row % 6;
    return std::format("{},{},{:.4f},{}", make_word(cage),
                       make_word(random.draw_uniform() < 0.6 ? cage / 2 : random.draw_index(3)),
                       random.draw_uniform(), cage % 2);
  });
  BOOST_TEST(contains_substrings(run_init().out, {"\ngroup = \"cage\"", "\nk = 6"}));
}

BOOST_AUTO_TEST_CASE(subjects_numbered_label_by_label_need_no_fingerprint) {
  write_table("proband,noise,label", 300, [&](std::size_t row) {
    return std::format("{},{:.4f},{}", row / 10, random.draw_uniform(), row < 150);
  });
  BOOST_TEST(contains_substrings(run_init().out, {"\ngroup = \"proband\""}));
}

BOOST_AUTO_TEST_CASE(a_subject_in_a_part_of_an_id_gives_a_warning) {
  for (const std::string pattern : {"P{0}_rec{1}.wav", "audio/take{1}-{0}.wav", "S{0}R{1}"}) {
    BOOST_TEST_CONTEXT(pattern) {
      write_subjects(
          "file", 40, 400, [](std::size_t row) { return row % 40; },
          [&](std::size_t subject, std::size_t row) {
            const std::size_t take_number = row / 40;
            return std::vformat(pattern, std::make_format_args(subject, take_number));
          });
      const CommandResult command_result = run_init();
      BOOST_TEST(contains_substrings(command_result.out, {"\n# file = "}));
      for (const std::string& warnings :
           {command_result.err, check_type("height"), run_script("foldgrid run own.toml").err}) {
        BOOST_TEST(contains_substrings(warnings, {"share a part of \"file\"", "new column"}));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_subject_in_two_columns_is_grouped_by_one_of_them) {
  write_subjects(
      "clinic,nr", 48, 480, [](std::size_t row) { return row / 10; },
      [](std::size_t subject, std::size_t) {
        return std::format("{},{}", "ABCDEF"[subject / 8], subject % 8 + 1);
      });
  BOOST_TEST(contains_substrings(run_init().out, {"\ngroup = \"nr\"", "\nheight = "}));
  expect_no_finding(0.7);
  BOOST_TEST(contains_substrings(check_type("height"), {"share \"clinic\" and \"nr\""}));
  BOOST_TEST(check_type("height", "group = 'clinic'") == "");
}

BOOST_AUTO_TEST_CASE(a_possible_subject_with_impure_labels_gives_a_warning) {
  write_table("cohort,noise,label", 600, [&](std::size_t) {
    const std::size_t cohort = random.draw_index(30);
    return std::format("K{},{:.4f},{}", cohort, random.draw_uniform(),
                       random.draw_uniform() < 0.5 ? cohort * 2 % 5 : random.draw_index(5));
  });
  BOOST_TEST(contains_substrings(run_init().out, {"\ncohort = ", "\n# group = \"cohort\""}));
  BOOST_TEST(contains_substrings(check_type("cohort"), {"set group = \"cohort\""}));
}

BOOST_AUTO_TEST_CASE(a_school_subject_stays_a_feature) {
  constexpr std::array kSubjects{"Math", "Art", "Physics", "Music", "History"};
  write_table("subject,noise,label", 400, [&](std::size_t) {
    const std::size_t subject = random.draw_index(kSubjects.size());
    return std::format("{},{:.4f},{}", kSubjects[subject], random.draw_uniform(),
                       (subject % 2 == 0) != (random.draw_uniform() < 0.1));
  });
  BOOST_TEST(contains_substrings(run_init().out, {"\nsubject = "}));
  BOOST_TEST(run_grid().beats_majority);
}

BOOST_AUTO_TEST_CASE(a_group_with_two_spellings_is_not_advised_again) {
  write_subjects(
      "unit", 40, 400, [](std::size_t row) { return row / 10; },
      [](std::size_t subject, std::size_t row) {
        return std::format("{}{}", subject, row % 2 == 0 ? "" : ".0");
      });
  const std::string warnings = check_type("height", "group = 'unit'");
  BOOST_TEST(contains_substrings(warnings, {"the same spelling"}));
  BOOST_TEST(!warnings.contains("set group"));
}

BOOST_AUTO_TEST_CASE(a_feature_that_holds_within_subjects_is_still_found) {
  const std::vector<std::uint32_t> labels = draw_balanced_labels(80);
  write_table("who,marker,label", 400, [&](std::size_t row) {
    return std::format("w{},{:.3f},{}", row / 5, 2.0 * labels[row / 5] + draw_normal(),
                       labels[row / 5]);
  });
  BOOST_TEST(contains_substrings(run_init().out, {"\ngroup = \"who\"", "\nmarker = "}));
  const GridOutcome outcome = run_grid();
  BOOST_TEST(outcome.best_accuracy > 0.75);
  BOOST_TEST(outcome.beats_majority);
}

BOOST_AUTO_TEST_CASE(a_column_that_may_be_a_subject_or_a_category_is_kept_with_a_warning) {
  write_table("code,label", 600, [&](std::size_t) {
    const std::size_t code = random.draw_index(12);
    return std::format("c{},{}", code, (code % 2 == 0) != (random.draw_uniform() < 0.1));
  });
  const CommandResult command_result = run_init();
  BOOST_TEST(contains_substrings(command_result.out, {"\ncode = ", "\n# group = \"code\""}));
  BOOST_TEST(contains_substrings(command_result.err, {"give --group"}));
  BOOST_TEST(contains_substrings(check_type("code"), {"rather than a category"}));
}

BOOST_AUTO_TEST_CASE(copies_of_rows_do_not_make_a_measurement_a_subject) {
  write_table("a,b,label", 300, [](std::size_t row) {
    Random row_random{row / 3};
    const double a = row_random.draw_uniform();
    const double b = row_random.draw_uniform();
    return std::format("{:.5f},{:.5f},{}", a, b, row_random.draw_index(2));
  });
  BOOST_TEST(contains_substrings(run_init().out, {"\na = ", "\nb = "}));
  expect_no_finding(0.68);
}

BOOST_AUTO_TEST_CASE(a_period_of_a_date_does_not_leak) {
  using Date = std::chrono::year_month_day;
  using DateFormatter = std::function<std::string(Date)>;
  const auto make_formatter = [](const std::string& pattern) -> DateFormatter {
    return [pattern](Date date) {
      constexpr std::array kMonths{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                   "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
      const unsigned month{date.month()};
      const int year{date.year()};
      const unsigned day{date.day()};
      const long epoch_seconds =
          std::chrono::sys_days(date).time_since_epoch().count() * 86400L + 3600;
      return std::vformat(
          pattern, std::make_format_args(year, month, day, kMonths[month - 1], epoch_seconds));
    };
  };
  struct TestCase {
    std::string period;
    std::string pattern;
    int step_days;
  };
  const std::chrono::sys_days start_date = std::chrono::year(2002) / 1 / 7;
  for (const auto& [period, pattern, step_days] :
       {TestCase{"month", "{0}-{1:02}-{2:02}", 2}, TestCase{"week", "{1}/{2}/{0} 10:30", 1},
        TestCase{"quarter", "{2} {3} {0}", 6}, TestCase{"year", "{2:02}.{1:02}.{0}", 20},
        TestCase{"month", "{0}{1:02}{2:02}", 2}, TestCase{"month", "{4}", 2}}) {
    BOOST_TEST_CONTEXT(period << " as " << pattern) {
      const std::vector<std::uint32_t> labels = draw_balanced_labels(128);
      const DateFormatter format_date = make_formatter(pattern);
      write_table("when,label", 800, [&](std::size_t row) {
        const int offset = static_cast<int>(row) * step_days;
        const Date date(start_date + std::chrono::days(offset));
        const int month_offset =
            (int{date.year()} - 2002) * 12 + static_cast<int>(unsigned{date.month()}) - 1;
        const int index = period == "week" ? offset / 7
                                           : month_offset / (period == "month"     ? 1
                                                             : period == "quarter" ? 3
                                                                                   : 12);
        return std::format("{},{}", format_date(date), labels[index]);
      });
      BOOST_TEST(contains_substrings(run_init().err, {"rows of one " + period + " of \"when\""}));
      expect_no_finding(0.68);
      BOOST_TEST(contains_substrings(check_type("prefix(when, 7)"), {"rows of one " + period}));
    }
  }
}

BOOST_AUTO_TEST_CASE(rows_of_one_month_stay_in_one_fold) {
  const std::vector<std::uint32_t> labels = draw_balanced_labels(96);
  const std::vector<std::uint32_t> rates = random.draw_permutation(96);
  write_table("date,rate,label", 960, [&](std::size_t row) {
    const std::size_t month = row / 10;
    return std::format("{}/{}/{},{:.3f},{}", row % 10 * 3 + 1, month % 12 + 1, 2020 + month / 12,
                       rates[month] + random.draw_uniform(), labels[month]);
  });
  const CommandResult command_result = run_init();
  BOOST_TEST(contains_substrings(command_result.out,
                                 {"\ngroup = \"date\"\ngroup_period = \"month\"", "\nrate = "}));
  expect_no_finding(0.68);
  const CommandResult check_result = run_script("foldgrid check grid.toml");
  BOOST_TEST(contains_substrings(check_result.out, {"96 groups"}));
  BOOST_TEST(check_result.err == "");

  for (const auto& [sed_script, message] :
       {std::pair{"s/\"month\"/\"mont\"/", "did you mean \"month\"?"},
        {"/^group = /d", "needs a `group`"},
        {"s/^group = .*/group = \"rate\"/", "needs dates"}}) {
    const CommandResult error_result = run_script(
        std::format("sed '{}' grid.toml > bad.toml && foldgrid check bad.toml", sed_script));
    BOOST_TEST(error_result.status == 2);
    BOOST_TEST(contains_substrings(error_result.err, {message}));
  }
}

BOOST_AUTO_TEST_CASE(a_period_in_two_columns_makes_the_year_the_group) {
  const std::vector<std::uint32_t> labels = draw_balanced_labels(72);
  write_table("year,month,noise,label", 720, [&](std::size_t row) {
    return std::format("{},{},{:.4f},{}", 2010 + row / 120, row / 10 % 12 + 1,
                       random.draw_uniform(), labels[row / 10]);
  });
  BOOST_TEST(contains_substrings(run_init().out, {"\ngroup = \"year\"", "\nk = 6"}));
  expect_no_finding(0.68);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
