# Copy this to .github/workflows/, and point XCHECK at the repository that you install xcheck from.
name: xcheck
on: [push, pull_request]

jobs:
  search:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - run: pip install "git+$XCHECK"
        env:
          XCHECK: ${{ vars.XCHECK }}
      # Status 1 means new findings, which the merge below reports. Any other failure stops the job.
      - run: xcheck run -b numpy -b paddle --shard ${{ matrix.shard }}/3 --out shard || test $? = 1
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard

  verdict:
    needs: search
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - run: pip install "git+$XCHECK"
        env:
          XCHECK: ${{ vars.XCHECK }}
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
      - run: xcheck merge shard-* --out report
      - if: always()
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: report
