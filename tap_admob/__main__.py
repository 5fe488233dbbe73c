"""Entry point of the `tap-admob` command. It is installed even when singer-sdk is not."""

import sys
import warnings
from importlib.util import find_spec

from source_admob.process import importing_the_cdk


def main() -> None:
    if find_spec("singer_sdk") is None:
        sys.exit(
            "The tap-admob command needs the `singer` extra.\n"
            "Install it from the project's folder with: pip install '.[singer]'\n"
            "or, wherever you installed from, as: airbyte-source-admob[singer]"
        )
    # Meltano turns on warnings, and the CDK's are not for users.
    with importing_the_cdk(), warnings.catch_warnings(action="ignore"):
        from tap_admob.process import run
    run()


if __name__ == "__main__":
    main()
