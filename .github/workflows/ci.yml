name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: Lint and test, runner: ubuntu-24.04, command: bash .ci/run}
          - {name: Build and run the images for amd64, runner: ubuntu-24.04, command: make image-test}
          - {name: Build and run the images for arm64, runner: ubuntu-24.04-arm, command: make image-test}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: ${{ matrix.command }}

  compose:
    name: Start the sandbox profile with Docker Compose
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    defaults:
      run:
        working-directory: deploy
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: echo "ADMOB_POSTGRES_PASSWORD='$(openssl rand -base64 18)'" > .env
      - run: docker compose up --build --wait --wait-timeout 900 sandbox-sync sandbox-dashboard
      - run: curl --fail --retry 30 --retry-delay 2 --retry-all-errors --output /dev/null http://localhost:8081/
      - run: docker compose exec -T sandbox-sync admob status
      - if: always()
        run: docker compose --profile sandbox logs

  newest-cdk:
    name: Test against the newest CDK
    if: github.event_name == 'schedule'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make newest-cdk-test
