# The runner has Docker, so the tests take MongoDB's image and Microsoft's Cosmos DB emulator. They take Neo4j
# Enterprise only if you accept its licence: set the repository variable NEO4J_ACCEPT_LICENSE_AGREEMENT to eval or yes.
# Untested: actionlint accepts this file, but it has not run on GitHub.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}-${{ github.event_name }}
  cancel-in-progress: true

jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    env:
      NEO4J_ACCEPT_LICENSE_AGREEMENT: ${{ vars.NEO4J_ACCEPT_LICENSE_AGREEMENT }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      # Tests that kill servers, or shard them, run MongoDB as local processes.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Test, weekly with the slow tests
        run: .ci/run ${{ github.event_name == 'schedule' && '-Pslow' || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: headwater
          path: target/headwater-headwater-*.zip
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: logs
          path: |
            target/rig-logs
            target/*-reports

  # The promises on the oldest and newest releases. Each name is an execution of the profile "slow" in pom.xml.
  versions:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    strategy:
      fail-fast: false
      matrix:
        versions: [mongodb-6.0-kafka-3.7, mongodb-7.0, mongodb-8.3, neo4j-2026-kafka-3.7, cosmos-kafka-3.7]
    steps:
      - uses: actions/checkout@v5
      # The last is the default. The newest Neo4j runs on the other.
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: |
            25
            17
          cache: maven
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ./mvnw -B --no-transfer-progress -Dquick -DskipTests package
      - run: ./mvnw -B --no-transfer-progress -Pslow "failsafe:integration-test@$VERSIONS" "failsafe:verify@$VERSIONS"
        env:
          VERSIONS: ${{ matrix.versions }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: logs-${{ matrix.versions }}
          path: |
            target/rig-logs
            target/*-reports
