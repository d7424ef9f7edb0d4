## The lines of an alert in the owner's Telegram chat

alert_new_lead = Lead: { $who }
alert_changed_lead = Lead changed: { $who }
alert_cancelled_lead = Lead cancelled: { $who }
alert_other_phones = Other numbers: { $list }
alert_wishes = Wishes: { $list }
alert_handoff = A visitor asks for a person
alert_urgent_handoff = Urgent: a visitor reports a danger

## What a bot says outside a turn

bot_welcome = { $name }. Type your question. /new starts over.
bot_only_text = I can only read text. Please type it.
bot_failed = I could not answer. Please try again.
bot_chat_full = This conversation has grown too long. Send /new to start another.
bot_private = This bot is private. To get access, give its owner your ID: { $peer }.
bot_too_fast = That is too many messages, so I have not read the latest. Wait a minute, and send them again.
