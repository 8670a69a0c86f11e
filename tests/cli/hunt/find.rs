use serde_json::json;

use super::recorded;

const DAYS: &str = "config day.length=8 day.start=12\n@3 join player=1\nnote the first guest\n@170";

#[test]
fn each_span_is_printed_with_both_its_ends() {
    let sandbox = recorded(DAYS);
    insta::assert_snapshot!(sandbox.run("find a.dayrec day.night is true").exits(0).stdout, @r"
    ticks 20 to 59 (2s to 5.9s)
    ticks 100 to 139 (10s to 13.9s)
    ");
    for file in ["a.day", "a.dayrec"] {
        let find = |rest: &str| sandbox.run(&format!("find {file} --json {rest}")).exits(0).json();
        assert_eq!(find("players.*.health > -1"), [json!({"from": 3, "until": 170})]);
        assert_eq!(
            find("day.night is false --from note:guest --until dusk#2"),
            [json!({"from": 3, "until": 19}), json!({"from": 60, "until": 99})]
        );
    }
    sandbox.run("why a.dayrec --at dusk#2 night").exits(0).says("since tick 100");
}

#[test]
fn none_is_a_failure_and_a_path_that_cannot_exist_is_an_error() {
    let sandbox = recorded(DAYS);
    assert_eq!(
        sandbox.run("find a.dayrec weather is 9").exits(1).says("none of the ticks").stdout,
        ""
    );
    sandbox.run("find a.dayrec players.*.helth > 0").exits(2).says("did you mean `health`");
    sandbox.run("find a.dayrec weather is 1 --from 9 --until 8").exits(2).says("after the last");
    sandbox.run("find a.dayrec weather is 1 --from dusk#3").exits(2).says("only 2 such events");
    crate::history::diverged().run("find old.dayrec tick > 0").exits(1).says("diverges at tick 5");
}
