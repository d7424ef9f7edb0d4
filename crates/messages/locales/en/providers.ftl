## A provider's settings

provider_url_not_http = { $url_setting } is not an http(s) URL. Set it like http://localhost:11434/v1.
provider_key_malformed = { $key_setting } holds a character that no key has. Copy it again.
provider_ca_file_without_certificate = A provider's `ca_file` holds no certificate. Convert it to PEM.
provider_choice_unknown = `{ $choice }` names no provider. The providers are: { $providers }. For a model of the default one, write `{ $default_provider }:{ $choice }`.
https_setup_failed = Can't set up HTTPS: { $cause }. Install the system's CA certificates.

## A request that gets no response

provider_busy = The provider is busy with other turns. Try again, or raise its `concurrency`.
provider_unreachable = Can't reach the model at { $origin }: { $cause }. Check that it runs, and { $url_setting }.
provider_certificate_untrusted = Can't reach the model at { $origin }: { $cause }. If it has an authority of its own, name that certificate in the provider's `ca_file`.
provider_silent = The model at { $origin } was silent for { $seconds } s. Try again, or raise `timeout` in sufler.toml.
provider_down = The provider `{ $provider }` is down, and was not called. { $cause }

## A response with an error's status

provider_context_overflow = The model's provider answered { $status }: { $cause }. Set SUFLER_LLM_CONTEXT to the model's real window.
provider_key_refused = The model's provider answered { $status }: { $cause }. Check { $key_setting }.
provider_payment_required = The model's provider answered { $status }: { $cause }. Top up the account.
provider_model_not_found = The model's provider answered { $status }: { $cause }. Check { $model_setting }, and that { $url_setting } ends in /v1.
provider_rate_limited = The model's provider answered { $status }: { $cause }. Wait a little and try again.
provider_request_refused = The model's provider answered { $status }: { $cause }. Check the model's name and the profile's parameters.
provider_server_error = The model's provider answered { $status }: { $cause }. Try again later.

## A successful response that is of no use

provider_reported_error = The model's provider failed: { $cause }. Try again.
provider_access_token_missing = The model's provider failed: it gave no access token. Try again.
provider_vectors_missing = The model's provider failed: it did not return a vector for each text. Try again.
provider_reply_endless = The model's provider failed: the reply never ends. Try again.
provider_reply_malformed = The model's provider failed: it sent malformed JSON. Try again.
provider_reply_broke_off = The model's reply broke off before its end. Try again.
provider_reply_out_of_tokens = The model's reply reached its limit of tokens. Raise `limits.reply` in the profile.
provider_reply_filtered = The provider's content filter stopped the reply. Rephrase it.
provider_failed_during_reply = The provider failed in the middle of the reply. Try again.

## The embedding model

embedding_fetch_progress = Fetching the embedding model: { $file }
embedding_fetch_failed = Can't fetch the embedding model { $model }: { $cause }. Restart to try again, or put its files in a folder and name it in SUFLER_EMBEDDINGS_DIR.
embedding_checksum_mismatch = Can't fetch the embedding model { $model }: what came as { $file } has another checksum, so a proxy may have answered for the hub. Restart to try again, or put its files in a folder and name it in SUFLER_EMBEDDINGS_DIR.
embedding_file_unreadable = Can't read the embedding model's { $file }: { $cause }. Replace it with a BERT sentence-transformers model's, or delete it to have it fetched again.
embedding_model_not_bert = Can't read the embedding model's { $file }: it is a `{ $model_type }` model. Replace it with a BERT sentence-transformers model's, or delete it to have it fetched again.
embedding_tensor_missing = Can't read the embedding model's { $file }: it has no 32-bit tensor `{ $name }` of the configured size. Replace it with a BERT sentence-transformers model's, or delete it to have it fetched again.
