# Checks every scenario and recording with daystep.
name: daystep

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      # The git address that you install daystep from, and the commit that you want. They stand
      # here, and not in the repository's variables, because a pull request from a fork gets none.
      DAYSTEP_GIT: ""
      DAYSTEP_REV: ""
    steps:
      - uses: actions/checkout@v4
      - name: Install daystep
        run: >-
          cargo install --locked daystep
          --git "${DAYSTEP_GIT:?fill in DAYSTEP_GIT at the top of this workflow}"
          ${DAYSTEP_REV:+--rev "$DAYSTEP_REV"}
      - name: Test
        run: TEST
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: daystep-report
          path: daystep.xml
