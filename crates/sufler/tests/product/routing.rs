//! One assistant with three skills.

use super::*;

#[tokio::test]
async fn a_question_in_the_middle_of_an_interview_is_answered_and_the_interview_resumes() {
    let home = Home::new();
    let server = home.serve().await;
    let chat = server.chat("office").await;
    let mut turns = Vec::new();
    for (said, skill) in [
        ("нужен договор поставки кирпича", "draft"),
        ("какая неустойка за просрочку оплаты муки?", "consult"),
        ("поставщик ООО «Керамика», покупатель ООО «Стройка»", "draft"),
        ("волатильность по часам", "analyze"),
        ("топ 3", "analyze"),
        ("хватит, делай договор", "draft"),
    ] {
        turns.push(server.say(&chat, said).await);
        assert_eq!(turns.last().unwrap()["skill"], skill, "{said}");
    }
    assert!(answer(&turns[1]).contains("0,1%"), "{}", turns[1]);
    let contract = turns[5]["blocks"].to_string();
    assert!(
        contract.contains("кирпич") && contract.contains("Керамика") && !contract.contains("мук"),
        "{contract}"
    );
    let steps = server.get(&format!("{chat}/pipeline-debug")).await["steps"].clone();
    let route = steps
        .as_array()
        .unwrap()
        .iter()
        .find(|step| step["name"] == "route")
        .unwrap();
    assert_eq!(route["outputJson"]["by"], "code");
}

#[tokio::test]
async fn a_chip_takes_away_its_own_part_of_the_query_and_no_other() {
    let home = Home::new();
    let server = home.serve().await;
    let chips = |turn: &Value| {
        turn["blocks"]
            .as_array()
            .unwrap()
            .iter()
            .find_map(|block| block["chips"].as_array().cloned())
            .unwrap()
    };
    let labels = |chips: &[Value]| {
        chips
            .iter()
            .map(|chip| text(&chip["label"]).to_owned())
            .collect::<Vec<_>>()
    };
    for question in [
        "волатильность по часам по пятницам в RTH за прошлый год",
        "volume by weekday last year, RTH only",
    ] {
        let all = chips(&server.say(&server.chat("markets").await, question).await);
        let removable: Vec<_> = all.iter().filter(|chip| chip["remove"].is_string()).collect();
        assert!(removable.len() >= 3, "{all:?}");
        for chip in removable {
            let chat = server.chat("markets").await;
            server.say(&chat, question).await;
            let left = labels(&chips(&server.say(&chat, text(&chip["remove"])).await));
            let gone: Vec<_> = labels(&all).into_iter().filter(|label| !left.contains(label)).collect();
            assert_eq!(gone, [text(&chip["label"])]);
        }
    }
}
