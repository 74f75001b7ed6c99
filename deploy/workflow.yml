# An example. In your own repository, name Tenon's as OWNER/tenon@REF in place of ./
name: Tenon
on:
  issues:
    types: [labeled]
permissions:
  contents: read
  issues: write
jobs:
  task:
    if: github.event.label.name == 'tenon' # which only your own people can add
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          task: ${{ github.event.issue.body }}
          verify: make test
          max-tokens: 300k
          comment: true
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
