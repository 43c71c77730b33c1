name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        node: ['20.19', '24']
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - name: Allow the network namespaces that Ubuntu restricts
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # Its "prepare" script builds, so the suites need not.
      - run: npm ci
      - run: npm run format:check && npm run lint && npm run typecheck
      - run: npm test --ignore-scripts
      - run: npm run test:slow --ignore-scripts
      - run: npm run test:install --ignore-scripts

  # The other suites use a POSIX shell and Linux's /proc. This one has what differs between systems.
  system:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
        node: ['22', '24']
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - uses: actions/setup-python@v5
        with:
          python-version: '3.12'
      - run: npm ci
      - run: npm run test:system --ignore-scripts

  # Without CODE_SERVER, the editor's tests download desktop VS Code.
  desktop-vscode:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: '22'
          cache: npm
      - run: npm ci
      - if: runner.os == 'Linux'
        name: Run the whole suite
        run: |
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          xvfb-run --auto-servernum npm run test:editor
      - if: runner.os != 'Linux'
        name: Open the demo in an empty window
        shell: bash
        run: |
          npm run package
          npx mocha --no-config --import=tsx --require test/support/cleanup.ts --timeout 240000 --exit test/editor/empty-window.test.ts
