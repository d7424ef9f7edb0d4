## The lines of an alert in the owner's Telegram chat

alert_new_lead = Заявка: { $who }
alert_changed_lead = Заявка изменена: { $who }
alert_cancelled_lead = Заявка отменена: { $who }
alert_other_phones = Ещё номера: { $list }
alert_wishes = Пожелания: { $list }
alert_handoff = Посетитель зовёт сотрудника
alert_urgent_handoff = Срочно: посетитель сообщает об опасности

## What a bot says outside a turn

bot_welcome = { $name }. Напишите свой вопрос. Команда /new начинает разговор заново.
bot_only_text = Я понимаю только текст. Напишите, пожалуйста, словами.
bot_failed = Не получилось ответить. Попробуйте, пожалуйста, ещё раз.
bot_chat_full = Этот разговор стал слишком длинным. Отправьте /new, чтобы начать новый.
bot_private = Это закрытый бот. Чтобы получить доступ, сообщите его владельцу свой ID: { $peer }.
bot_too_fast = Сообщений слишком много, и последние я не прочитал. Подождите минуту и отправьте их снова.
