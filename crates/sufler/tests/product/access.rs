//! Every route of the OpenAPI document, with each kind of token.

use super::*;

const LADDER: [&str; 6] = ["anyone", "visitor", "chat", "operator", "admin", "owner"];

async fn status(server: &Server, method: &str, path: &str, token: &str) -> u16 {
    let request = server
        .http
        .request(method.to_uppercase().parse().unwrap(), format!("{}{path}", server.url));
    request.bearer_auth(token).send().await.unwrap().status().as_u16()
}

/// Makes the least value that fits a schema, so that a request is refused for its caller and not for its body.
fn least_value(schema: &Value) -> Value {
    if schema["type"] == "string" {
        return json!("x");
    }
    if schema["type"] == "array" {
        return json!([]);
    }
    let required = schema["required"].as_array().into_iter().flatten().map(text);
    required
        .map(|name| (name, least_value(&schema["properties"][name])))
        .collect()
}

async fn status_of_operation(server: &Server, method: &str, path: &str, operation: &Value, token: &str) -> u16 {
    let mut request = server
        .http
        .request(method.to_uppercase().parse().unwrap(), format!("{}{path}", server.url));
    let content = &operation["requestBody"]["content"];
    if let Some(json) = content.get("application/json") {
        request = request.json(&least_value(&json["schema"]));
    } else if content.get("multipart/form-data").is_some() {
        request = request.multipart(Form::new().part("file", Part::text("text").file_name("a.md")));
    }
    request.bearer_auth(token).send().await.unwrap().status().as_u16()
}

fn home(access: &str) -> Home {
    let home = Home::new();
    home.write("data/sufler.toml", &format!("[access]\n{access}"));
    for name in ["shop", "other"] {
        home.write(
            &format!("assistants/{name}/assistant.toml"),
            "skills = ['consult']\npublic = true",
        );
        home.write(&format!("assistants/{name}/knowledge/a.md"), "## Доставка\nДва дня.");
    }
    home
}

fn key(home: &Home, role: &str, assistant: &str) -> String {
    let name = format!("{role}-{assistant}");
    let made = home
        .run(&["keys", "create", &name, "--role", role, "--assistant", assistant], "")
        .unwrap();
    made.lines().next().unwrap().into()
}

#[tokio::test]
async fn every_route_is_closed_to_lesser_roles_to_other_assistants_and_to_other_visitors() {
    let home = home("key_per_minute = 10000\nvisitor_per_minute = 10000");
    let server = home.serve().await;
    let victim = server.post("/api/public/shop/chats", json!({})).await;
    let visitor = server.post("/api/public/shop/chats", json!({})).await;
    let turn = server
        .say(&format!("/api/chats/{}", text(&victim["id"])), "доставка")
        .await;
    let tokens = [
        "wrong".into(),
        text(&visitor["token"]).into(),
        key(&home, "chat", "shop"),
        key(&home, "operator", "shop"),
        key(&home, "admin", "shop"),
    ];
    let outsider = key(&home, "admin", "other");
    let mut walked = 0;
    for (route, operations) in server.get("/openapi.json").await["paths"].as_object().unwrap() {
        let kind = route.split('/').nth(2).unwrap_or_default();
        let id = match kind {
            "chats" => text(&victim["id"]),
            "messages" => text(&turn["messageId"]),
            "runs" => text(&turn["runId"]),
            _ => "shop",
        };
        let path = route.replace("{id}", id).replace(['{', '}'], "");
        let has_id = route.contains("{id}");
        for (method, operation) in operations.as_object().unwrap() {
            let needed = LADDER.iter().position(|role| operation["x-access"] == *role).unwrap();
            // A visitor and a `chat` key reach only chats of their own, whatever the route's role.
            let closed_to = if has_id && kind != "assistants" {
                needed.max(3)
            } else {
                needed
            };
            for (rank, token) in tokens.iter().enumerate().take(closed_to) {
                assert_eq!(
                    status_of_operation(&server, method, &path, operation, token).await,
                    if rank == 0 { 401 } else { 403 },
                    "{method} {route} as {}",
                    LADDER[rank]
                );
                walked += 1;
            }
            if has_id {
                assert_eq!(
                    status_of_operation(&server, method, &path, operation, &outsider).await,
                    403,
                    "{method} {route}"
                );
            }
        }
    }
    assert!(walked > 100);
    let messages = format!("/api/chats/{}/messages", text(&victim["id"]));
    assert_eq!(
        (
            status(&server, "get", &messages, text(&victim["token"])).await,
            status(&server, "get", &messages, &tokens[3]).await
        ),
        (200, 200)
    );
    home.run(&["keys", "revoke", "operator-shop"], "").unwrap();
    assert_eq!(status(&server, "get", &messages, &tokens[3]).await, 401);
}

#[tokio::test]
async fn a_key_over_its_rate_is_told_when_to_return() {
    let home = home("key_per_minute = 1");
    let token = key(&home, "chat", "shop");
    let server = home.serve().await;
    let create = || {
        server
            .http
            .post(format!("{}/api/chats", server.url))
            .bearer_auth(&token)
            .json(&json!({"assistant": "shop"}))
            .send()
    };
    assert_eq!(create().await.unwrap().status(), 200);
    let refusal = create().await.unwrap();
    assert!(refusal.status() == 429 && refusal.headers().contains_key("retry-after"));
}
