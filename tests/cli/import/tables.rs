//! SLK tables.

use serde_json::json;

use super::samples::slk;
use super::{config, import};

#[test]
fn the_five_tables_give_the_same_in_any_order() {
    let balance = [
        "A title above the header",
        "unitBalanceID|note|REALHP|regenHP|regenType|sight|nsight|spd",
        "owl|a;X9;;b|245|0,5|Night|1400|800| - ",
        "wisp||0|||||",
    ];
    let tables = [
        slk(&["alias|code|DataA1", "Eye1|Adet|text"]),
        slk(&balance),
        slk(&["unitID|canSleep", "owl|1", "stray|1"]),
        slk(&["unitWeapID|acquire", "owl|600"]),
        slk(&["unitAbilID|abilList", "owl|Ashm, Eye1"]),
    ];
    let mut files: Vec<_> =
        ["a", "b", "c", "d", "e"].into_iter().zip(tables.iter().map(Vec::as_slice)).collect();
    let ran =
        import(&files).says("realHP is `0`").says("passed over wisp").says("passed over 1 unit");
    let owl = json!({
        "hp": 245, "regen": 0.5, "regen_type": "night", "sight_day": 1400, "sight_night": 800,
        "acquire": 600, "speed": 0, "can_sleep": true, "true_sight": true,
        "abilities": ["Ashm", "Eye1"],
    });
    assert_eq!(config(&ran), json!({"kinds": {"owl": owl}}));
    files.reverse();
    assert_eq!(import(&files).stdout, ran.stdout);
}

#[test]
fn a_custom_ability_takes_what_it_lacks_from_its_base_in_any_file() {
    let header = "alias|code|DataA1|DataB1|Dur1";
    let custom = slk(&[header, "A001|AIct|_||50", "A002|Ahid", "A003|AIct|6.5", "A004|Ashm|2"]);
    let stock = slk(&[header, "AIct|AIct|3|15|30"]);
    let ran = import(&[("custom", &custom), ("stock", &stock)]).says("passed over A003");
    let false_time =
        |seconds| json!({"kind": "false_time", "hour": 3, "minute": 15, "seconds": seconds});
    let abilities = json!({
        "A001": false_time(50),
        "A002": {"kind": "meld", "fade": 0, "passive": true},
        "A004": {"kind": "meld", "fade": 2, "passive": false},
        "AIct": false_time(30),
    });
    assert_eq!(config(&ran), json!({"abilities": abilities}));
}

#[test]
fn a_later_table_overrides_the_columns_it_has() {
    let first = slk(&["unitBalanceID|realHP|sight|spd", "owl|100|900|270"]);
    let second = slk(&["unitBalanceID|realHP|spd", "owl|200|"]);
    let kinds = config(&import(&[("a", &first), ("b", &second)]));
    assert_eq!(kinds, json!({"kinds": {"owl": {"hp": 200, "sight_day": 900, "speed": 0}}}));
}

#[test]
fn an_unreadable_cell_names_its_file_line_column_and_row() {
    for (cell, problem) in
        [("lots", "is not a number"), ("1,400", "is ambiguous: write 1400 or 1.4")]
    {
        let table = slk(&["unitBalanceID|realHP", &format!("owl|{cell}")]);
        let message = format!("t.slk:8: realHP is `{cell}`, which {problem}, in row owl");
        import(&[("t.slk", &table)]).exits(2).says(&message);
    }
}

#[test]
fn the_games_other_tables_give_nothing() {
    let buffs = slk(&["alias|code|isEffect", "Ashm|Ashm|0"]);
    assert_eq!(config(&import(&[("buffs.slk", &buffs)]).says("took nothing")), json!({}));
}
