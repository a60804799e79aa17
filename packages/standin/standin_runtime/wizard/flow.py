"""The wizard's behaviour: page order, elevation, the run and the finish."""

import ctypes
import threading
import time
from collections.abc import Callable
from pathlib import Path

from .. import win32
from ..outcome import blank_outcome, elevate, failed, needs_elevation, resolve_options
from ..package import Json, Package, Site, sha256
from ..request import Failure, Request
from ..run import Run
from ..win32 import user32
from . import pages as ids
from .canvas import Question
from .launch import launch
from .pages import BACK, CANCEL, NEXT, Pages

# The sample products install so fast that nobody could see, or probe, the progress page.
_LEAST_PROGRESS_SECONDS = 1.5
_FROZEN_SECONDS = 15
_POLISH = 0x415


def _language(request: Request, package: Package) -> str:
    polish = ctypes.windll.kernel32.GetUserDefaultUILanguage() & 0xFFFF == _POLISH
    wanted = request.language or ("pl-PL" if polish else "en-US")
    return "pl-PL" if wanted == "pl-PL" and "ignore-language" not in package.defects else "en-US"


class Wizard(Pages):
    def __init__(self, request: Request, package: Package, site: Site) -> None:
        self.request, self.site = request, site
        self.outcome: Json = blank_outcome() | failed(Failure("cancelled", "Setup was cancelled."))
        self.run: Run | None = None
        self._worker: threading.Thread | None = None
        self._result: Json = {}
        self._progress = ("", 0.0)
        self._progress_until = 0.0
        self._cancelling = self._approved = False
        super().__init__(package, _language(request, package), request.verb == "uninstall")
        self.order = self._page_order()
        self.check(ids.ALL_USERS if site.scope == "machine" else ids.ME_ONLY)
        if site.installation:
            self.set_text(ids.SCOPE_TEXT, self.say("scope-kept"))
            self.enable(ids.ME_ONLY if site.scope == "machine" else ids.ALL_USERS, False)
        self.show_options(resolve_options(package, site, request.options))
        self._show_folder()

    def _page_order(self) -> list[str]:
        if self.request.verb != "install":
            return [
                "confirm" if self.request.verb == "uninstall" else "ready",
                "progress",
                "finish",
            ]
        terms, summary = self.package.metadata["license"], self.site.summary() or {}
        shown = {
            "scope": len(self.package.facts["scopes"]) > 1 and not self.request.scope,
            "licence": terms and summary.get("accepted_license_sha256") != sha256(terms.encode()),
            "destination": not summary,
        }
        options = [page for page in self.controls_by_page if page.startswith("options")]
        return [*(page for page in shown if shown[page]), *options, "ready", "progress", "finish"]

    def show(self) -> Json:
        self._turn_to(self.request.first_page or self.order[0])
        if not (
            self.request.elevated_result and "invisible-elevated-child" in self.package.defects
        ):
            win32.present(self.window)
            user32.SetFocus(self.window)
        user32.SetTimer(self.window, 1, 50, 0)
        win32.pump(self.window)
        return self.outcome

    def _show_folder(self) -> None:
        installed = (self.site.summary() or {}).get("install_root")
        self.set_text(
            ids.FOLDER, str(installed or self.request.install_root or self.site.default_root)
        )

    def _turn_to(self, page: str) -> None:
        self.page = page
        visible = [*self.controls_by_page[page], BACK, NEXT, CANCEL]
        if page == "ready":
            lines = [line for _, line in self.chosen_options().values() if line]
            lines.insert(0, f"{self.say('folder')} {self.text(ids.FOLDER)}")
            self.set_text(ids.SUMMARY, "\r\n".join(lines))
        if page == "finish" and not self._offers_launch():
            visible.remove(ids.LAUNCH)
        labels = {"ready": "install", "confirm": "yes", "finish": "close"}
        self.set_text(BACK, self.say("back"))
        self.set_text(NEXT, self.say(labels.get(page, "next")))
        self.set_text(CANCEL, self.say("no" if page == "confirm" else "cancel"))
        self._update_buttons()
        self.show_only(visible)
        user32.SetFocus(self.window)
        if page == "progress":
            self._start_run()

    def _update_buttons(self) -> None:
        idle = self._worker is None and self.page != "progress"
        self.enable(BACK, idle and self.page not in (self.order[0], "finish"))
        self.enable(NEXT, idle and (self.page != "licence" or self.is_checked(ids.ACCEPT)))
        self.enable(CANCEL, self.page == "progress" or (idle and self.page != "finish"))
        for radio in (ids.ME_ONLY, ids.ALL_USERS):
            self.enable(radio, idle and (self.is_checked(radio) or not self.site.installation))
        shield = needs_elevation(self.site.scope) and "missing-shield" not in self.package.defects
        self.shielded = NEXT if shield else None
        user32.InvalidateRect(self.controls[NEXT], 0, True)

    def command(self, control: int) -> None:
        if control == CANCEL:
            self._cancel()
        elif control == ids.BROWSE:
            self.browse()
        elif control == BACK and self.is_enabled(BACK):
            self._turn_to(self.order[self.order.index(self.page) - 1])
        elif control == NEXT and self.is_enabled(NEXT):
            self._next()
        elif control in (ids.ME_ONLY, ids.ALL_USERS):
            self.site = Site(self.package, "machine" if self.is_checked(ids.ALL_USERS) else "user")
            self._show_folder()
            self._update_buttons()
        elif control in (ids.ACCEPT, ids.DECLINE):
            self._update_buttons()

    def _tell(self, message: str) -> None:
        Question(self.window, self.title, message, ["OK"]).ask()

    def _cancel(self) -> None:
        if self.page == "progress":
            answers = [self.say("yes"), self.say("no")]
            self._cancelling = Question(self.window, self.title, self.say("stop"), answers).ask()
        elif self._worker is None:
            win32.destroy(self.window)

    def _next(self) -> None:
        if self.page == "finish":
            self._finish()
        elif self.page == "destination" and not Path(self.text(ids.FOLDER)).is_absolute():
            self._tell(self.say("folder-invalid"))
        elif needs_elevation(self.site.scope):
            self._start_elevation()
        else:
            self._turn_to(self._following())

    def _following(self) -> str:
        return self.order[self.order.index(self.page) + 1]

    def _take_choices(self) -> None:
        if self.request.verb == "install":
            self.request.options = {name: pair[0] for name, pair in self.chosen_options().items()}
            self.request.install_root = Path(self.text(ids.FOLDER))

    def _in_background(self, work: Callable[[], Json]) -> None:
        def guarded() -> None:
            try:
                self._result = work()
            except Failure as failure:
                self._result = blank_outcome() | failed(failure)

        self._result = blank_outcome() | failed(Failure("internal_error", "The engine crashed."))
        self._worker = threading.Thread(target=guarded, daemon=True)
        self._worker.start()
        self._update_buttons()
        if "frozen-wizard" in self.package.defects:
            user32.UpdateWindow(self.window)
            self._worker.join()
            time.sleep(_FROZEN_SECONDS)

    def _start_elevation(self) -> None:
        def approved() -> None:
            self._approved = True

        if self.page != "scope":
            self._take_choices()
        self.request.language = self.language
        arguments = self.request.for_elevated_child(self.site.scope)
        arguments += ["--first-page", self._following()]
        self._in_background(lambda: elevate(self.request, arguments, approved))

    def _start_run(self) -> None:
        def advance(subject: str, fraction: float) -> None:
            if self._cancelling:
                raise Failure("cancelled", "Setup was cancelled.")
            self._progress = (subject, fraction)

        self._take_choices()
        self.run = Run(self.request, self.package, self.site)
        self.run.advance, self.run.license_accepted = advance, "licence" in self.order
        self._progress_until = time.monotonic() + _LEAST_PROGRESS_SECONDS
        self._in_background(self.run.perform)

    def tick(self) -> None:
        if self._worker is None:
            return
        if self._approved:
            user32.ShowWindow(self.window, win32.SW_HIDE)
        subject, fraction = self._progress
        if subject != self.text(ids.STATUS):
            self.set_text(ids.STATUS, subject)
        user32.SendMessageW(self.controls[ids.BAR], win32.PBM_SETPOS, int(fraction * 100), 0)
        if self._worker.is_alive() or time.monotonic() < self._progress_until:
            return
        self._worker = None
        if self.page == "progress":
            self._show_result()
        elif self._approved:
            self.outcome = self._result
            win32.destroy(self.window)
        else:
            self._update_buttons()
            self._tell(self._result["message"])

    def _offers_launch(self) -> bool:
        installed = self.outcome["outcome"] == "installed" and self.request.verb == "install"
        return bool(installed and self.package.metadata["launch"])

    def _show_result(self) -> None:
        outcome = self.outcome = self._result
        succeeded = outcome["exit_code"] in (0, 3010)
        self.set_text(ids.RESULT, self.say(outcome["outcome"]) if succeeded else outcome["message"])
        self.set_text(ids.LOG, outcome["log"] or "")
        self.check(ids.LAUNCH, self._offers_launch() and self.package.metadata["launch"]["checked"])
        self._turn_to("finish")

    def _finish(self) -> None:
        if self.run and self._offers_launch():
            user32.ShowWindow(self.window, win32.SW_HIDE)
            if launch(self.run, self.is_checked(ids.LAUNCH)) in ("failed", "unavailable"):
                win32.present(self.window)
                self._tell(self.say("not-launched"))
        win32.destroy(self.window)
