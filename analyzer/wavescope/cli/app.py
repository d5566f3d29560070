"""The list of commands, and how each way of ending becomes an exit code."""

import os
from importlib import import_module

import click

from wavescope.cli.streams import drop_stdout, tell
from wavescope.errors import WavescopeError
from wavescope.version import VERSION

# Each name is a module of this package that defines `command`, which returns nothing or its exit code.
# The summaries stand here so that `--help` imports no command. One without a summary is hidden.
COMMANDS = {
    "audit": "Audit a CUDA source tree.",
    "fix": "Make the mechanical edits of the port.",
    "report": "Render a saved audit in another format.",
    "kernel": "Give the porting brief of one kernel.",
    "explain": "Explain a rule, a CUDA symbol or a PTX instruction.",
    "portfolio": "Audit many repositories and compare them.",
    "rules": "List the rules.",
    "targets": "List the GPUs and ROCm releases.",
    "action": "",
}

_FAILED = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name, summary in COMMANDS.items() if summary]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, COMMANDS[name]) for name in self.list_commands(ctx)])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            from wavescope.spelling import did_you_mean

            hint = did_you_mean(cmd_name, self.list_commands(ctx)) or "; 'wavescope --help' lists the commands"
            if os.path.exists(cmd_name):
                hint = f"; to audit it, run 'wavescope audit {cmd_name}'"
            raise WavescopeError(f"unknown command {cmd_name!r}{hint}")
        command: click.Command = import_module(f"{__package__}.{cmd_name}").command
        return command


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Start with 'wavescope audit PATH --html report.html'.",
)
@click.version_option(VERSION, message="wavescope %(version)s")
def app() -> None:
    """Find the CUDA code that breaks on AMD GPUs, and estimate what the port costs.

    Reads sources only: it needs no build, CUDA toolkit or GPU.
    """


def run(arguments: list[str]) -> int:
    try:
        with app.make_context("wavescope", arguments) as context:
            return int(app.invoke(context) or 0)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except BrokenPipeError:
        drop_stdout()
        return 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "wavescope"
        tell(f"{' '.join(error.format_message().split())} See '{command} --help'.", "error")
    except WavescopeError as error:
        tell(str(error), "error")
    except Exception as error:
        _report_unexpected(error)
    return _FAILED


def _report_unexpected(error: Exception) -> None:
    if os.environ.get("WAVESCOPE_DEBUG", "") not in ("", "0"):
        import traceback

        traceback.print_exception(error)
    if isinstance(error, OSError) and error.strerror:
        drop_stdout()
        tell(f"{error.filename}: {error.strerror}" if error.filename else error.strerror, "error")
    else:
        tell(f"{type(error).__name__}: {error} (set WAVESCOPE_DEBUG=1 for the traceback)", "internal error")
