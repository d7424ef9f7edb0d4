how_to_connect = Free conversation needs a language model, and none is connected. Set the address of an OpenAI-compatible API and a model's name (and `SUFLER_LLM_API_KEY`, if it needs a key), then restart the server:
model_answer_empty = The model answered with nothing. Try again.
