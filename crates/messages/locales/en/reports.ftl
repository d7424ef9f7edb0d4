## Why a prompt was logged and not sent

unsent_no_model = no model is connected
unsent_not_needed = code answered alone
