// Device selectors, with their values worked out from the definition of CEL.
#include "kubernetes/cel.hpp"

#include <boost/test/unit_test.hpp>

#include "kubernetes/cel_values.hpp"

namespace weir::kubernetes {
namespace {

/// "true", "false", or the fault.
std::string outcome_of(const std::string& expression) {
  const Json facts{{"model", "A100-SXM"},
                   {"index", 3},
                   {"mig", false},
                   {"driver", version_value("1.10.0-rc.2")}};
  const Json device{{"driver", "gpu.io"},
                    {"attributes", {{"gpu.io", facts}}},
                    {"capacity", {{"gpu.io", {{"memory", quantity_value("80Gi")}}}}}};
  try {
    return compile_selector(expression)(device) ? "true" : "false";
  } catch (const Unusable& fault) {
    return fault.what();
  }
}

BOOST_AUTO_TEST_CASE(selectors_mean_what_cel_says) {
  const std::string of = "device.attributes['gpu.io']";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"device.driver == \"gpu.io\" // A comment.", "true"},
      {of + ".index >= 3 && " + of + "['index'] < 4 && !" + of + ".mig", "true"},
      {of + ".index in [-1, 2]", "false"},
      {"true || false && false", "true"},
      {of + ".mig ? false : " + of + ".index != 2", "true"},
      {of + ".model.lowerAscii().matches(r'^a\\d+-')", "true"},
      {of + ".model.startsWith('A1') && !" + of + ".model.contains('PCI')", "true"},
      {"device.capacity['gpu.io'].memory.compareTo(quantity('85G')) > 0", "true"},
      {"device.capacity['gpu.io'].memory == quantity('81920Mi')", "true"},
      {of + ".driver.isGreaterThan(semver('1.9.0'))", "true"},
      {of + ".driver.isLessThan(semver('1.10.0'))", "true"},
      {of + ".driver.isLessThan(semver('1.10.0-rc.10')) && " + of + ".driver.minor() == 10",
       "true"},
      {"has(" + of + ".model) && !has(device.attributes['nic.io'].model)", "true"},
      {"'model' in " + of, "true"},
      // An error gives way to a side that decides.
      {of + ".speed > 1 || true", "true"},
      {of + ".speed > 1 && false", "false"},
      {of + ".speed > 1 || false", "there is no key \"speed\""},
      {of + ".model > 1", "a string cannot be compared with a number"},
      {of + ".index", "a number is used as true or false"},
      {of + ".index % 2 == 1", "it uses '%', which Weir does not support there"},
      {"1.5 > 1", "it uses '1', which Weir does not support there"},
      {"cel.bind(x, 1, x == 1)", "it uses the function 'cel.bind', which Weir does not have"},
      {"[1].exists(x, x == 1)", "it uses the function 'exists', which Weir does not have"},
      {"(true", "it ends too early"},
      {std::string(5000, '('), "it has more than 1000 words and signs"}};
  for (const auto& [expression, expected] : cases) {
    BOOST_TEST(outcome_of(expression) == expected, expression << ": " << outcome_of(expression));
  }
}

/// With each side evaluated twice, this would never end.
BOOST_AUTO_TEST_CASE(errors_in_a_deep_nest_cost_no_more_than_its_length) {
  std::string expression;
  for (int depth = 0; depth < 80; ++depth) {
    expression += "device.nothing == 1 || (";
  }
  BOOST_TEST(outcome_of(expression + "true" + std::string(80, ')')) == "true");
}

}  // namespace
}  // namespace weir::kubernetes
