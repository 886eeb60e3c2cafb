#include "connectors/kubernetes/credentials.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <cstdlib>
#include <filesystem>

#include "codec/config.hpp"
#include "codec/text.hpp"
#include "connectors/file/input_file.hpp"

namespace weir::kubernetes {
namespace {

constexpr std::size_t most_file_bytes = std::size_t{16} * 1024 * 1024;

std::string content_of(const std::filesystem::path& file) {
  return InputFile{file}.read_all(most_file_bytes);
}

/// It goes into a header.
std::string as_token(std::string token, const std::string& source) {
  absl::StripAsciiWhitespace(&token);
  if (!std::ranges::all_of(token, absl::ascii_isgraph)) {
    throw InputError(source + ": the token has a space or a control character in it");
  }
  return token;
}

Credentials in_cluster(const KubernetesCluster& cluster) {
  // NOLINTBEGIN(concurrency-mt-unsafe): nothing changes the environment.
  const char* host = std::getenv("KUBERNETES_SERVICE_HOST");
  const char* port = std::getenv("KUBERNETES_SERVICE_PORT");
  // NOLINTEND(concurrency-mt-unsafe)
  if (host == nullptr || port == nullptr) {
    throw InputError(
        fmt::format("cluster {} has no 'kubeconfig', and this is no pod: KUBERNETES_SERVICE_HOST "
                    "and _PORT are not set",
                    in_quotes(cluster.name)));
  }
  const std::filesystem::path folder = cluster.service_account;
  return {.server = std::string_view{host}.find(':') == std::string_view::npos
                        ? fmt::format("https://{}:{}", host, port)
                        : fmt::format("https://[{}]:{}", host, port),
          .authority = content_of(folder / "ca.crt"),
          .token = as_token(content_of(folder / "token"), folder / "token")};
}

class Kubeconfig {
 public:
  explicit Kubeconfig(std::filesystem::path file) : file_(std::move(file)) {}

  Credentials read(std::string name) {
    const YAML::Node root = YAML::Load(content_of(file_));
    if (!root.IsMap()) {
      refuse("is no kubeconfig");
    }
    name = name.empty() ? value_of(root, "current-context") : name;
    if (name.empty()) {
      refuse("has no current-context; name one with 'context'");
    }
    const YAML::Node context = entry_of(root, "context", name);
    const YAML::Node cluster = entry_of(root, "cluster", value_of(context, "cluster"));
    const std::string user_name = value_of(context, "user");
    const YAML::Node user =
        user_name.empty() ? YAML::Node{YAML::NodeType::Map} : entry_of(root, "user", user_name);
    for (const char* key : {"exec", "auth-provider", "username", "as", "tls-server-name"}) {
      if ((user[key] && !user[key].IsNull()) || (cluster[key] && !cluster[key].IsNull())) {
        refuse(
            fmt::format("Weir does not support '{}'; give it a service account's token, as 'token' "
                        "or 'tokenFile'",
                        key));
      }
    }
    const std::string token_file = value_of(user, "tokenFile");
    Credentials credentials{
        value_of(cluster, "server"),
        value_of(cluster, "proxy-url"),
        cluster["insecure-skip-tls-verify"].as<bool>(false),
        pem_of(cluster, "certificate-authority"),
        pem_of(user, "client-certificate"),
        pem_of(user, "client-key"),
        as_token(token_file.empty() ? value_of(user, "token")
                                    : content_of(file_.parent_path() / token_file),
                 file_)};
    if (!credentials.server.starts_with("https://") && !credentials.server.starts_with("http://")) {
      refuse(fmt::format("the server of context {} must begin with https:// or http://",
                         in_quotes(name)));
    }
    credentials.server.erase(credentials.server.find_last_not_of('/') + 1);
    return credentials;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(file_.string() + ": " + cause);
  }

  static std::string value_of(const YAML::Node& map, const std::string& key) {
    return map[key] && map[key].IsScalar() ? map[key].Scalar() : "";
  }

  [[nodiscard]] YAML::Node entry_of(const YAML::Node& root, const std::string& kind,
                                    const std::string& name) const {
    for (const YAML::Node& entry : root[kind + 's']) {
      if (value_of(entry, "name") == name) {
        return entry[kind] && entry[kind].IsMap() ? entry[kind] : YAML::Node{YAML::NodeType::Map};
      }
    }
    refuse(fmt::format("has no {} named {}", kind, in_quotes(name)));
  }

  [[nodiscard]] std::string pem_of(const YAML::Node& map, const std::string& key) const {
    std::string pem;
    if (!absl::Base64Unescape(value_of(map, key + "-data"), &pem)) {
      refuse(key + "-data is not in base64");
    }
    return pem.empty() && !value_of(map, key).empty()
               ? content_of(file_.parent_path() / value_of(map, key))
               : pem;
  }

  std::filesystem::path file_;
};

}  // namespace

Credentials load_credentials(const KubernetesCluster& cluster) {
  try {
    return cluster.kubeconfig.empty() ? in_cluster(cluster)
                                      : Kubeconfig{cluster.kubeconfig}.read(cluster.context);
  } catch (const YAML::Exception& error) {
    // Its own message may quote a secret.
    throw InputError(fmt::format("{}:{}: this is not the YAML of a kubeconfig", cluster.kubeconfig,
                                 std::max(error.mark.line + 1, 1)));
  }
}

}  // namespace weir::kubernetes
