# Save this as .github/workflows/nightly.yml, in a repository that has a killpoint.yaml.
name: nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      pin:
        description: Keep this run as the baseline
        type: boolean
        default: false
permissions:
  contents: read
# Two runs at once would each save a store that lacks the other's results.
concurrency: killpoint-nightly

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Name killpoint's repository, and a tag or commit of it.
      - uses: OWNER/killpoint@VERSION
        with:
          api-key: ${{ secrets.OPENAI_API_KEY }}
          pin: ${{ inputs.pin }}
