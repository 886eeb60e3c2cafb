#include "kubernetes/reader.hpp"

#include "kubernetes/element.hpp"

namespace weir::kubernetes {
namespace {

Json parsed(std::string_view bytes) {
  Json whole = Json::parse(bytes, nullptr, false);
  if (!whole.is_object()) {
    throw Unusable{"it is no JSON object"};
  }
  return whole;
}

}  // namespace

struct Reader::PodParser {
  Element parse(std::string_view bytes) {
    simdjson::dom::element whole;
    if (const auto error = parser.parse(bytes.data(), bytes.size()).get(whole)) {
      throw Unusable{simdjson::error_message(error)};
    }
    return Element{whole};
  }

  std::string scheduler;
  simdjson::dom::parser parser;
};

Reader::Reader(Kind kind, std::string scheduler) {
  if (kind == Kind::pod) {
    pods_ = std::make_unique<PodParser>();
    pods_->scheduler = std::move(scheduler);
  }
}

Reader::~Reader() = default;

Delivery Reader::page(std::string_view bytes) {
  Delivery page;
  if (pods_) {
    const Element list = pods_->parse(bytes);
    page = {{}, list["metadata"]["resourceVersion"].text(), list["metadata"]["continue"].text()};
    for (const Element& item : list["items"].items()) {
      page.pods.push_back(read_pod(item, pods_->scheduler));
    }
    pods_->parser = simdjson::dom::parser{};  // It has grown to the size of the page.
  } else {
    Json list = parsed(bytes);
    page = {
        {}, text(at(list, "metadata", "resourceVersion")), text(at(list, "metadata", "continue"))};
    std::ranges::move(list["items"], std::back_inserter(page.others));
  }
  // Taken for an empty list, it would end every booking.
  if (page.version.empty()) {
    throw Unusable{"it has no resourceVersion"};
  }
  return page;
}

Delivery Reader::event(std::string_view bytes) {
  if (const Element event = pods_ ? pods_->parse(bytes) : Element{};
      event && event["type"].text() != "ERROR") {
    Delivery delivery{event["type"].text(), event["object"]["metadata"]["resourceVersion"].text()};
    delivery.pods.push_back(read_pod(event["object"], pods_->scheduler));
    return delivery;
  }
  Json event = parsed(bytes);
  Delivery delivery{text(at(event, "type")),
                    text(at(event, "object", "metadata", "resourceVersion"))};
  delivery.others.push_back(std::move(event["object"]));
  return delivery;
}

}  // namespace weir::kubernetes
