//! Assistants as models.

use super::*;

const PATH: &str = "/v1/chat/completions";

fn request(texts: &[&str]) -> Value {
    let roles = ["user", "assistant"].into_iter().cycle();
    let messages = texts
        .iter()
        .zip(roles)
        .map(|(text, role)| json!({"role": role, "content": text}));
    json!({"model": "talk", "temperature": 1, "messages": messages.collect::<Value>()})
}

#[tokio::test]
async fn a_resent_history_goes_on_in_its_chat_and_an_edited_one_branches() {
    let provider = MockProvider::counting().await;
    let home = Home::new().with_model(&provider);
    home.write("assistants/talk/assistant.toml", "skills = ['chat']");
    let server = home.serve().await;
    assert_eq!(server.get("/v1/models").await["data"][0]["id"], "talk");
    let branch = async |texts: &[&str]| server.post(PATH, request(texts)).await["sufler"]["branchId"].clone();
    let chats = async || {
        server.get("/api/chats?channel=openai").await["chats"]
            .as_array()
            .unwrap()
            .len()
    };

    let first = branch(&["раз"]).await;
    assert_eq!(branch(&["раз", "ответ-1", "два"]).await, first);
    assert_eq!(
        branch(&["раз", "reworded by the client", "два", "ответ-2", "три"]).await,
        first
    );
    assert_ne!(branch(&["раз", "ответ-1", "иначе"]).await, first);
    assert!(
        provider
            .last_prompt()
            .ends_with("user: раз\nassistant: ответ-1\nuser: иначе\n")
    );
    assert_eq!(chats().await, 1);

    // Another key finds nothing of it: its history is played anew, in a chat of its own.
    let key = home.run(&["keys", "create", "other"], "").unwrap();
    let other = server
        .http
        .post(format!("{}{PATH}", server.url))
        .bearer_auth(key.lines().next().unwrap());
    assert_eq!(
        other
            .json(&request(&["раз", "ответ-1", "два"]))
            .send()
            .await
            .unwrap()
            .status(),
        200
    );
    assert!(provider.last_prompt().ends_with("assistant: ответ-5\nuser: два\n"));
    assert_eq!(chats().await, 2);
    assert_eq!(
        server.call(Method::POST, PATH, request(&["раз", "ответ-1"])).await.0,
        400
    );
}

#[tokio::test]
async fn a_stream_ends_with_sources_in_markdown_and_the_structured_turn() {
    let home = Home::new();
    let server = home.serve().await;
    let messages = json!([{"role": "system", "content": "x"}, {"role": "user", "content": [{"type": "text", "text": "расскажите про импланты"}]}]);
    let body = json!({"model": "clinic", "stream": true, "messages": messages});
    let stream = server
        .request(Method::POST, PATH, body)
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    let chunks: Vec<Value> = stream
        .lines()
        .filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok())
        .collect();
    let said: String = chunks
        .iter()
        .filter_map(|chunk| chunk["choices"][0]["delta"]["content"].as_str())
        .collect();
    assert!(
        said.starts_with(answer(&chunks.last().unwrap()["sufler"])) && said.contains("Источники:\n\n- implants.md"),
        "{said}"
    );
    assert!(stream.ends_with("data: [DONE]\n\n"));
}
