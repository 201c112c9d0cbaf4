import sys

from compose_envs import _checks


def main() -> None:
    try:
        cli = _checks.require("baselines.zoo.cli", "zoo")
    except ModuleNotFoundError as error:
        sys.exit(str(error))
    cli.run()


if __name__ == "__main__":
    main()
