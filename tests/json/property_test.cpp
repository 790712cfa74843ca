#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <sstream>

#include "ledger/json/diff.h"
#include "ledger/json/parse.h"
#include "ledger/json/write.h"
#include "tests/json/samples.h"

namespace settled::json {
namespace {

// With a fixed seed, so that a failure repeats.
template <typename Property>
void expect_always(Property property) {
  const rc::detail::TestParams parameters{.seed = 8785, .maxSuccess = 500};
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << message.str();
}

std::size_t any_below(std::size_t limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, limit));
}

struct EncodedText {
  std::string utf8;
  std::u16string utf16;
};

EncodedText any_text() {
  static const std::vector<EncodedText> characters{{"a", u"a"},
                                                   {"/", u"/"},
                                                   {"~", u"~"},
                                                   {"\"", u"\""},
                                                   {"\\", u"\\"},
                                                   {"\n", u"\n"},
                                                   {"\x01", u"\x01"},
                                                   {"é", u"é"},
                                                   {"\uD7FF", u"\uD7FF"},
                                                   {"\uE000", u"\uE000"},
                                                   {"\uFFFD", u"\uFFFD"},
                                                   {"😀", u"😀"},
                                                   {"\U0010FFFF", u"\U0010FFFF"}};
  EncodedText text;
  for (std::size_t left = any_below(4); left > 0; --left) {
    const EncodedText& character = characters[any_below(characters.size())];
    text.utf8 += character.utf8;
    text.utf16 += character.utf16;
  }
  return text;
}

double any_storable_double() {
  const auto number = std::bit_cast<double>(
      *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
  const bool unsafe = std::abs(number) >= 0x1p53 && std::abs(number) < 1e21;
  return std::isfinite(number) && !unsafe ? number : 0.5;
}

Value any_value(int depth = 3) {
  const std::size_t shape = any_below(depth > 0 ? 8 : 5);
  if (shape == 0) return nullptr;
  if (shape == 1) return any_below(2) == 1;
  if (shape == 2) return static_cast<std::int64_t>(any_below(3));
  if (shape == 3) return any_storable_double();
  if (shape == 4) return boost::json::string(any_text().utf8);
  Array array;
  for (std::size_t left = any_below(5); left > 0; --left) array.push_back(any_value(depth - 1));
  if (shape == 5) return array;
  Object object;
  for (const Value& item : array) object[any_text().utf8] = item;
  return object;
}

TEST(JsonProperty, EveryLayoutReadsBackTheSame) {
  expect_always([] {
    const Value value = any_value();
    for (const std::string& text : {canonical(value), compact(value), indented(value)}) {
      RC_ASSERT(equal(parse(text).value(), value));
      RC_ASSERT(canonical(parse(text).value()) == canonical(value));
    }
  });
}

TEST(JsonProperty, DoublesOfEverydaySizeReadBackExactly) {
  expect_always([] {
    int exponent = 0;
    const double number = std::ldexp(std::frexp(any_storable_double(), &exponent),
                                     static_cast<int>(any_below(80)) - 30);
    RC_ASSERT(parse(compact(number))->to_number<double>() == number);
  });
}

TEST(JsonProperty, DamagedTextIsRefusedOrStorable) {
  expect_always([] {
    static const Strings damage{"\"", "\\", "\\ud800", "e999", "{", "]", ",", "\xC3", "0", ""};
    std::string text = compact(any_value());
    const std::size_t offset = any_below(text.size());
    text.replace(offset, any_below(2), damage[any_below(damage.size())]);
    const auto result = parse(text);
    if (result) {
      RC_ASSERT(equal(parse(canonical(*result)).value(), *result));
    } else {
      RC_ASSERT(result.error().message.contains("line 1"));
    }
  });
}

TEST(JsonProperty, NamesSortAsUtf16) {
  expect_always([] {
    const EncodedText left = any_text();
    const EncodedText right = any_text();
    RC_ASSERT(code_unit_less(left.utf8, right.utf8) == (left.utf16 < right.utf16));
  });
}

TEST(JsonProperty, ADiffIsEmptyExactlyForEqualCanonicalForms) {
  expect_always([] {
    const Value before = any_value(1);
    const Value after = any_below(4) == 0 ? parse_trusted(canonical(before)) : any_value(1);
    RC_ASSERT(diff(before, after, 1).entries.empty() == (canonical(before) == canonical(after)));
  });
}

TEST(JsonProperty, UniqueItemsAgreesWithComparingEveryPair) {
  const Schema schema = compiled(R"({"uniqueItems": true})");
  expect_always([&] {
    Array array;
    bool unique = true;
    for (std::size_t left = any_below(6); left > 0; --left) {
      const Value item = any_value(1);
      unique &= std::ranges::none_of(array, [&](const Value& other) { return equal(item, other); });
      array.push_back(item);
    }
    RC_ASSERT(schema.validate(array, 1).issues.empty() == unique);
  });
}

TEST(JsonProperty, MultipleOfAgreesWithWholeCents) {
  expect_always([] {
    const std::size_t cents = any_below(2000);
    const std::size_t step = 1 + any_below(20);
    const Schema schema = compiled(R"({"multipleOf": )" + std::to_string(step) + "e-2}");
    const Value amount = parse_trusted(std::to_string(cents) + "e-2");
    RC_ASSERT(schema.validate(amount, 1).issues.empty() == (cents % step == 0));
  });
}

}  // namespace
}  // namespace settled::json
