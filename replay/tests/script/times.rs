//! Ticks and times as people type them.

use daystep_replay::script::When;

#[test]
fn a_time_is_read_exactly_and_written_so_that_it_reads_back() {
    for (typed, ms, written) in [
        ("150ms", 150, "0.15s"),
        ("0s", 0, "0s"),
        ("1,5 S", 1500, "1.5s"),
        ("0.0001s", 1, "0.001s"),
        ("1.1m", 66_000, "1m6s"),
        (".1h", 360_000, "6m"),
        ("1h30min 20sec", 5_420_000, "1h30m20s"),
    ] {
        assert_eq!(typed.parse(), Ok(When::Time(ms)), "{typed}");
        assert_eq!(When::Time(ms).to_string(), written);
        assert_eq!(written.parse(), Ok(When::Time(ms)));
    }
    assert_eq!("900".parse(), Ok(When::Tick(900)));
}

#[test]
fn anything_else_is_refused() {
    for typed in [
        "",
        "s",
        "-1",
        "1.5",
        "1d",
        "1s1m",
        "1m30",
        "1.2.3s",
        "1,500s",
        "18446744073709551616",
        "9999999999999999h",
    ] {
        assert!(typed.parse::<When>().is_err(), "{typed}");
    }
}
