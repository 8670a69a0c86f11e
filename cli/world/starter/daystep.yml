# Checks every scenario and recording under scenarios/.
#
# Set the repository variable DAYSTEP_GIT to the git address that you install daystep from, and
# DAYSTEP_REV to the commit that you want (Settings > Secrets and variables > Actions).
name: daystep

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      DAYSTEP_GIT: ${{ vars.DAYSTEP_GIT }}
      DAYSTEP_REV: ${{ vars.DAYSTEP_REV }}
    steps:
      - uses: actions/checkout@v4
      - name: Install daystep
        run: >-
          cargo install --locked daystep
          --git "${DAYSTEP_GIT:?set the repository variable DAYSTEP_GIT}"
          ${DAYSTEP_REV:+--rev "$DAYSTEP_REV"}
      - name: Test
        run: daystep test scenarios --junit daystep.xml
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: daystep-report
          path: daystep.xml
