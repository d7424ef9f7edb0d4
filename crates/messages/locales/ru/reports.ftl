## Why a prompt was logged and not sent

unsent_no_model = модель не подключена
unsent_not_needed = модель не понадобилась
