import gc
import sys

from compose_envs import _checks

_AFTER_CTRL_C = 130


def main() -> None:
    try:
        cli = _checks.require("baselines.zoo.cli", "zoo")
    except ModuleNotFoundError as error:
        sys.exit(str(error))
    try:
        cli.run()
    except SystemExit as stop:
        if stop.code == _AFTER_CTRL_C:
            gc.freeze()  # or Python's last collections spend a second on torch's objects
        raise


if __name__ == "__main__":
    main()
