## A provider's settings

provider_url_not_http = В настройках ошибка: в { $url_setting } должен быть адрес, который начинается с http:// или https://. Укажите его по образцу http://localhost:11434/v1.
provider_key_malformed = В настройках ошибка: в { $key_setting } есть символ, которого не бывает в ключах. Скопируйте ключ заново.
provider_ca_file_without_certificate = В настройках ошибка: в файле из ca_file провайдера нет сертификата. Сохраните сертификат в формате PEM.
provider_choice_unknown = Провайдера «{ $choice }» нет. Подключены: { $providers }. Если это модель основного провайдера, напишите «{ $default_provider }:{ $choice }».
https_setup_failed = Не удалось настроить HTTPS. Установите на сервер системные корневые сертификаты.

## A request that gets no response

provider_busy = Модель занята другими ответами. Повторите чуть позже или увеличьте concurrency её провайдера.
provider_unreachable = Нет связи с моделью. Проверьте, что она запущена, а её адрес в настройках сервера верен.
provider_certificate_untrusted = Сервер не доверяет сертификату модели. Укажите корневой сертификат в ca_file её провайдера.
provider_silent = Модель не ответила вовремя. Повторите или увеличьте timeout в sufler.toml.
provider_down = Провайдер «{ $provider }» недоступен, поэтому запрос к нему не отправлялся. { $cause }

## A response with an error's status

provider_context_overflow = Запрос не помещается в контекст модели. Сократите сообщение или укажите настоящий размер контекста в SUFLER_LLM_CONTEXT.
provider_key_refused = Провайдер модели отклонил запрос. Проверьте ключ API в { $key_setting }.
provider_payment_required = У провайдера модели закончились средства. Пополните баланс.
provider_model_not_found = Провайдер не нашёл модель. Проверьте её название и то, что адрес оканчивается на /v1.
provider_rate_limited = Провайдер модели ограничил частоту запросов. Повторите чуть позже.
provider_request_refused = Провайдер модели отклонил запрос. Проверьте название модели и параметры профиля.
provider_server_error = На стороне модели произошёл сбой. Повторите чуть позже.

## A successful response that is of no use

provider_reported_error = На стороне модели произошёл сбой. Повторите чуть позже.
provider_access_token_missing = На стороне модели произошёл сбой: провайдер не выдал токен доступа. Повторите чуть позже.
provider_vectors_missing = На стороне модели произошёл сбой: она обработала не все тексты для поиска. Повторите чуть позже.
provider_reply_endless = На стороне модели произошёл сбой: её ответ никак не заканчивается. Повторите чуть позже.
provider_reply_malformed = На стороне модели произошёл сбой: её ответ не удалось разобрать. Повторите чуть позже.
provider_reply_broke_off = Ответ модели оборвался. Повторите чуть позже.
provider_reply_out_of_tokens = Ответ модели достиг предельной длины. Увеличьте limits.reply в профиле.
provider_reply_filtered = Фильтр провайдера остановил ответ из-за его содержания. Сформулируйте вопрос иначе.
provider_failed_during_reply = На стороне модели произошёл сбой посреди ответа. Повторите чуть позже.

## The embedding model

embedding_fetch_progress = Загружается модель для поиска по смыслу: { $file }
embedding_fetch_failed = Не удалось скачать модель для поиска по смыслу { $model }. Перезапустите сервер, чтобы повторить, или положите её файлы в папку и укажите эту папку в SUFLER_EMBEDDINGS_DIR.
embedding_checksum_mismatch = Не удалось скачать модель для поиска по смыслу { $model }: вместо { $file } пришёл другой файл, возможно, от прокси-сервера. Перезапустите сервер, чтобы повторить, или положите файлы модели в папку и укажите эту папку в SUFLER_EMBEDDINGS_DIR.
embedding_file_unreadable = Не удалось прочитать файл модели для поиска по смыслу: { $file }. Замените его файлом модели BERT из sentence-transformers или удалите, чтобы он скачался заново.
embedding_model_not_bert = Файл { $file } относится к модели типа «{ $model_type }», а для поиска по смыслу нужна BERT. Замените его файлом модели BERT из sentence-transformers или удалите, чтобы он скачался заново.
embedding_tensor_missing = В файле { $file } не хватает данных, которые нужны модели для поиска по смыслу. Замените его файлом модели BERT из sentence-transformers или удалите, чтобы он скачался заново.
