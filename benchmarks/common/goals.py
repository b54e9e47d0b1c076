"""Prints each measurement beside its target."""

import sys


class TargetChecker:
    def __init__(self) -> None:
        self._missed_count = 0

    def check_min(self, label: str, value: float, target: float) -> None:
        self._print(label, value, f"at least {target:g}", value >= target)

    def check_max(self, label: str, value: float, target: float) -> None:
        self._print(label, value, f"at most {target:g}", value <= target)

    def _print(self, label: str, value: float, target: str, is_met: bool) -> None:
        self._missed_count += not is_met
        print(f"{label}: {value:,.2f} (target: {target}){'' if is_met else '  MISSED'}", flush=True)

    def exit_with_status(self) -> None:
        sys.exit(bool(self._missed_count))
