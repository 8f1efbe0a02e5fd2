#include "collector/listen/server.h"

#include <absl/strings/str_cat.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <event2/listener.h>
#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <chrono>
#include <optional>

#include "collector/listen/peer.h"
#include "collector/system/log.h"

namespace nexus::collector {
namespace {

constexpr size_t kLargestRequest = 8192;
// For naming the addresses, and then for the client to take the reply.
constexpr uint64_t kTimeForAnswer = 60 * base::kSecond;
constexpr uint64_t kTimeForReply = 30 * base::kSecond;
constexpr uint64_t kTimeForLastReplies = base::kSecond;
// After an exec or a daemon's fork, the last collector may hold the address a moment longer.
constexpr uint64_t kTimeForAddress = base::kSecond;
constexpr timeval kSweepInterval{0, 50'000};

// The request is freed once its reply has been sent, or at once if its connection is gone.
void send(evhttp_request* request, const Reply& reply) {
  evkeyvalq* headers = evhttp_request_get_output_headers(request);
  evhttp_add_header(headers, "Content-Type", reply.type.c_str());
  evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
  evhttp_add_header(headers, "Cache-Control", "no-store");
  evhttp_add_header(headers, "Connection", "close");
  // With this, `go tool pprof` shows the cause.
  if (reply.status != HTTP_OK) evhttp_add_header(headers, "X-Go-Pprof", "1");
  if (reply.status == HTTP_BADMETHOD) evhttp_add_header(headers, "Allow", "GET");
  if (!reply.file_name.empty())
    evhttp_add_header(headers, "Content-Disposition", ("attachment; filename=" + reply.file_name).c_str());
  evbuffer_add(evhttp_request_get_output_buffer(request), reply.body.data(), reply.body.size());
  evhttp_send_reply(request, reply.status, nullptr, nullptr);
}

bufferevent* stream_of(evhttp_request* request) {
  return evhttp_connection_get_bufferevent(evhttp_request_get_connection(request));
}

std::optional<Parameters> parameters_of(const evhttp_uri* uri) {
  const char* text = evhttp_uri_get_query(uri);
  evkeyvalq list{};
  // libevent would end a value at a zero byte.
  if (text != nullptr && (std::string_view(text).find("%00") != std::string_view::npos ||
                          evhttp_parse_query_str(text, &list) != 0)) {
    return std::nullopt;
  }
  Parameters parameters;
  for (const evkeyval* each = list.tqh_first; each != nullptr; each = each->next.tqe_next)
    parameters.emplace_back(each->key, each->value);
  evhttp_clear_headers(&list);
  return parameters;
}

template <void (Server::*Method)()>
void call(evutil_socket_t /*descriptor*/, short /*what*/, void* server) {
  (static_cast<Server*>(server)->*Method)();
}

}  // namespace

Server::Server(const wire::Setup& setup, RequestQueue& requests)
    : setup_(setup), requests_(requests), listener_(setup), wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  const bool listens = try_to_listen(false);
  if (has_failed_) return;
  // The first session gives up its stderr as it ends.
  base::Descriptor errors(listens ? -1 : fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0));
  thread_ = std::thread([this, listens, errors = std::move(errors)]() mutable {
    if (errors) speak_to(errors.get());
    const bool has_address = listens || await_address();
    speak_to(STDERR_FILENO);
    errors = base::Descriptor();
    if (has_address) run();
  });
}

bool Server::try_to_listen(bool is_last_try) {
  const absl::Status status = listener_.open();
  has_failed_ = !status.ok() && (is_last_try || !absl::IsAlreadyExists(status));
  if (has_failed_) say(absl::StrCat("cannot listen on ", listener_.address(), ": ", status.message()));
  if (status.ok()) announce();
  return status.ok();
}

void Server::announce() const {
  using Kind = wire::ListenAddress::Kind;
  const wire::ListenAddress& asked = setup_.listen;
  const std::string place =
      asked.kind == Kind::Unix ? listener_.address() : "http://" + listener_.address() + "/debug/pprof/";
  if (asked.kind == Kind::Host) {
    say("listening on " + place + " with no authentication: whoever can reach it can profile the program");
  } else if (setup_.quiet == 0 || (asked.kind == Kind::Loopback && asked.port == 0)) {
    say("listening on " + place);
  }
}

bool Server::await_address() {
  const uint64_t until_ns = base::now_ns() + kTimeForAddress;
  while (!has_failed_) {
    Handover::ask_for(listener_.address(), setup_.proc_pid);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (try_to_listen(end_by_ns_ != 0 || base::now_ns() >= until_ns)) return true;
  }
  return false;
}

void Server::run() {
  event_set_log_callback([](int /*severity*/, const char* line) { log(line); });
  events_ = event_base_new();
  http_ = events_ != nullptr && wake_ ? evhttp_new(events_) : nullptr;
  // libevent closes its copy, and the listener its own.
  const int socket = fcntl(listener_.socket(), F_DUPFD_CLOEXEC, 0);
  bound_ = http_ != nullptr && socket >= 0 ? evhttp_accept_socket_with_handle(http_, socket) : nullptr;
  if (bound_ == nullptr) {
    say("cannot listen on " + listener_.address() +
        ": the collector has too few descriptors; raise ulimit -n");
    close(socket);
    return listener_.close();
  }
  // Without a free descriptor, the loop would spin on the client that it cannot accept.
  evconnlistener_set_error_cb(evhttp_bound_socket_get_listener(bound_), [](evconnlistener*, void*) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  });
  evhttp_set_max_headers_size(http_, kLargestRequest);
  evhttp_set_max_body_size(http_, 0);
  // Connections has the deadlines.
  evhttp_set_timeout(http_, 2 * kLongestRequestSeconds);
  evhttp_set_gencb(
      http_, [](evhttp_request* request, void* server) { static_cast<Server*>(server)->on_request(request); },
      this);
  // A client gets its socket only after this has returned.
  evhttp_set_bevcb(
      http_,
      [](event_base* events, void* server) {
        Server& self = *static_cast<Server*>(server);
        bufferevent* client = bufferevent_socket_new(events, -1, 0);
        bufferevent_setwatermark(client, EV_READ, 0, 2 * kLargestRequest);
        bufferevent_incref(self.new_clients_.emplace_back(client));
        event_active(self.adoption_, 0, 0);
        return client;
      },
      this);
  adoption_ = event_new(events_, -1, 0, call<&Server::adopt_new_clients>, this);
  sweeper_ = event_new(events_, -1, EV_PERSIST, call<&Server::sweep>, this);
  event_add(event_new(events_, wake_.get(), EV_READ | EV_PERSIST, call<&Server::on_wake>, this), nullptr);
  handing_over_ = event_new(events_, handover_.open(listener_.address()), EV_READ | EV_PERSIST,
                            call<&Server::on_handover>, this);
  if (event_get_fd(handing_over_) >= 0) event_add(handing_over_, nullptr);
  event_base_dispatch(events_);
}

void Server::adopt_new_clients() {
  for (bufferevent* client : std::exchange(new_clients_, {})) {
    connections_.add(bufferevent_getfd(client));
    bufferevent_decref(client);
  }
  if (event_pending(sweeper_, EV_TIMEOUT, nullptr) == 0) event_add(sweeper_, &kSweepInterval);
}

void Server::sweep() {
  for (evhttp_request* request : connections_.sweep())
    send(request, Reply::error(HTTP_SERVUNAVAIL, "too late"));
  if (connections_.is_empty()) event_del(sweeper_);
  const uint64_t end_by_ns = end_by_ns_;
  if (end_by_ns != 0 && (connections_.served() == 0 || base::now_ns() >= end_by_ns))
    event_base_loopbreak(events_);
}

void Server::on_wake() {
  eventfd_t count = 0;
  eventfd_read(wake_.get(), &count);
  std::unique_lock lock(mutex_);
  const std::vector<std::pair<ino_t, Reply>> replies = std::exchange(replies_, {});
  lock.unlock();
  for (const auto& [inode, reply] : replies) {
    Connections::Client* client = connections_.find(inode);
    if (client == nullptr) continue;
    client->deadline_ns = base::now_ns() + kTimeForReply;
    evhttp_request* request = std::exchange(client->request, nullptr);
    const bool has_first_byte = client->has_first_byte && evhttp_request_get_connection(request) != nullptr;
    evbuffer* output = has_first_byte ? bufferevent_get_output(stream_of(request)) : nullptr;
    send(request, reply);
    if (output == nullptr) continue;
    evbuffer_unfreeze(output, 1);
    evbuffer_drain(output, 1);
    evbuffer_freeze(output, 1);
  }
  if (end_by_ns_ == 0) return;
  give_up_address();
  sweep();
}

void Server::on_handover() {
  if (is_own_user(handover_.take_request())) give_up_address();
}

void Server::give_up_address() {
  if (bound_ == nullptr) return;
  event_del(handing_over_);
  handover_.close();
  evhttp_del_accept_socket(http_, std::exchange(bound_, nullptr));
  listener_.close();
}

// The collector's own user follows the program's.
bool Server::is_own_user(std::optional<uid_t> user) const {
  return user == 0U || user == setup_.listen.user || user == geteuid() || user == getuid();
}

void Server::on_request(evhttp_request* request) {
  // libevent would take the end of the client's sending for the end of the client.
  bufferevent_disable(stream_of(request), EV_READ);
  if (listener_.is_on_loopback() && setup_.serves_all_users == 0 &&
      !is_own_user(user_at_other_end(bufferevent_getfd(stream_of(request))))) {
    return send(
        request,
        Reply::error(403, "only the program's user and root are served; listen_users=all serves anybody"));
  }
  const char* host = evhttp_request_get_host(request);
  if (host != nullptr && listener_.is_foreign(host))
    return send(request,
                Reply::error(403, "the Host header is not this machine's; use " + listener_.address()));
  if (evhttp_request_get_command(request) != EVHTTP_REQ_GET)
    return send(request, Reply::error(HTTP_BADMETHOD, "only GET is served"));

  const evhttp_uri* uri = evhttp_request_get_evhttp_uri(request);
  const std::string_view path = evhttp_uri_get_path(uri) != nullptr ? evhttp_uri_get_path(uri) : "";
  if (path == "/" || path == "/debug/pprof" || path == "/debug/pprof/")
    return send(request, {HTTP_OK, "text/html; charset=utf-8", index_page()});
  const std::optional<Query::Kind> kind = kind_at(path);
  if (!kind) return send(request, Reply::error(HTTP_NOTFOUND, "no such endpoint; /debug/pprof/ lists them"));
  const std::optional<Parameters> parameters = parameters_of(uri);
  const absl::StatusOr<Query> query = parameters
                                          ? parse_query(*kind, *parameters)
                                          : absl::InvalidArgumentError("the query is not KEY=VALUE&...");
  if (!query.ok()) return send(request, Reply::error(HTTP_BADREQUEST, std::string(query.status().message())));
  post(request, *query);
}

void Server::post(evhttp_request* request, const Query& query) {
  const ino_t inode = Connections::inode_of(bufferevent_getfd(stream_of(request)));
  sweep();
  Connections::Client* client = connections_.find(inode);
  if (client == nullptr || connections_.served() >= wire::kMaxRequests) {
    return send(request,
                Reply::error(HTTP_SERVUNAVAIL, absl::StrCat(wire::kMaxRequests,
                                                            " requests are being served; try again later")));
  }
  client->is_served = true;
  client->deadline_ns = base::now_ns() + query.duration_ns + kTimeForAnswer;
  client->request = request;
  client->posted = requests_.post(query, [this, inode](Reply reply) {
    const std::scoped_lock lock(mutex_);
    replies_.emplace_back(inode, std::move(reply));
    eventfd_write(wake_.get(), 1);
  });
}

void Server::end() {
  end_by_ns_ = base::now_ns() + kTimeForLastReplies;
  eventfd_write(wake_.get(), 1);
  if (thread_.joinable()) thread_.join();
}

}  // namespace nexus::collector
