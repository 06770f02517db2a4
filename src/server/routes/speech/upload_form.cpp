#include "server/routes/speech/upload_form.hpp"

#include "base/multipart.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "server/http/replies.hpp"

namespace watchword::server {
namespace {

/// Lives while a read or a write is in hand, so a client that leaves takes its upload with it.
class FormReceiver : public std::enable_shared_from_this<FormReceiver> {
 public:
  FormReceiver(std::shared_ptr<Exchange> exchange, sched::Executor& disk,
               std::move_only_function<void(UploadForm)> received)
      : exchange_(std::move(exchange)), disk_(disk), received_(std::move(received)) {}

  Result<> start(const config::Speech& settings, const BeginUpload& begin) {
    const Request& request = exchange_->request();
    auto reader = MultipartReader::create(
        field(request.headers, "content-type"),
        {std::bind_front(&FormReceiver::begin_part, this), std::bind_front(&FormReceiver::append, this)});
    if (!reader) return std::unexpected(reader.error());
    reader_ = std::move(*reader);

    // The limit is on the file, and the body is a little longer.
    const std::uint64_t limit = std::min(settings.max_upload_bytes, settings.max_spool_bytes);
    const auto file_bytes = [&](std::uint64_t body) {
      return body > limit + UploadForm::max_field_bytes ? body : std::min(body, limit);
    };
    auto file = begin(request.body_bytes.transform(file_bytes));
    if (!file) return std::unexpected(file.error());
    form_.file = std::move(*file);
    read_on();
    return {};
  }

 private:
  void read_on() {
    exchange_->read_body([self = shared_from_this()](std::string piece, bool last) {
      self->disk_.post([self, piece = std::move(piece), last]() noexcept {
        guarded(*self->exchange_, [&] { self->take(piece, last); });
      });
    });
  }

  void take(std::string_view piece, bool last) {
    Result<> taken = reader_->feed(piece);
    if (taken && last) taken = reader_->finish();
    if (taken && last && !has_file_) taken = bad_field("file", "is missing; send the sound as a part of that name");
    if (taken) return last ? received_(std::move(form_)) : read_on();
    form_ = {};
    exchange_->respond(error_reply(taken.error()));
  }

  Result<> begin_part(const std::string& name, const std::string& file_name) {
    is_voice_ = name.starts_with("known_speaker_references");
    if (name == "file") {
      form_.file_name = first_characters(std::string_view(file_name).substr(file_name.find_last_of("/\\") + 1), 255);
      value_ = nullptr;
      return std::exchange(has_file_, true) ? bad_field("file", "is given twice; send one a request") : Result<>();
    }
    // Names count too, since a form may have many.
    field_bytes_ += form_.fields.contains(name.substr(0, name.find("[]"))) ? 0 : name.size();
    if (Result<> room = check_field_bytes(); !room) return room;
    const bool is_list = name.ends_with("[]") || is_among(name, {"timestamp_granularities", "keywords", "languages",
                                                                 "known_speaker_names", "known_speaker_references"});
    value_ = &form_.fields[name.substr(0, name.find("[]"))];
    if (!is_list) value_->clear();
    if (!value_->empty()) *value_ += '\n';
    return {};
  }

  Result<> append(std::string_view bytes) {
    if (value_ == nullptr) return form_.file->append(bytes);
    (is_voice_ ? voice_bytes_ : field_bytes_) += bytes.size();
    if (voice_bytes_ > UploadForm::max_voice_bytes)
      return bad_field("known_speaker_references", "may be 6 MiB together; a few seconds of each voice are enough");
    return check_field_bytes().transform([&] { *value_ += bytes; });
  }

  Result<> check_field_bytes() const {
    if (field_bytes_ <= UploadForm::max_field_bytes) return {};
    return fail(Fault::invalid, "the form's fields may be 64 KiB at most; the sound goes in the part named \"file\"");
  }

  std::shared_ptr<Exchange> exchange_;
  sched::Executor& disk_;
  std::move_only_function<void(UploadForm)> received_;
  std::optional<MultipartReader> reader_;
  UploadForm form_;
  std::string* value_ = nullptr;  ///< Of the field in hand; null for the file.
  std::size_t field_bytes_ = 0;
  std::size_t voice_bytes_ = 0;
  bool is_voice_ = false;
  bool has_file_ = false;
};

}  // namespace

void receive_upload(const std::shared_ptr<Exchange>& exchange, const config::Speech& settings, const BeginUpload& begin,
                    sched::Executor& disk, std::move_only_function<void(UploadForm)> received) {
  const auto started = std::make_shared<FormReceiver>(exchange, disk, std::move(received))->start(settings, begin);
  if (!started) exchange->respond(error_reply(started.error()));
}

}  // namespace watchword::server
