"""Fetches a dataset from the Hugging Face Hub, or from the mirror that `HF_ENDPOINT` names.

`addresses.parse` reads what a user typed, `client.pin` settles the commit, and `fetching.fetch`
downloads the dataset or a sample of it.
"""

import os

# The client reads these as it is imported. Its telemetry makes a request of its own, and its
# progress bars would fill a worker's log.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
