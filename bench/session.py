"""What the measurements of one run share: the worker, and the places where gpuarr can compute."""

from typing import Optional

from worker import Settings, Worker

PLACES: dict[str, Settings] = {
    "host": {"policy": "host"},
    "gpu": {"policy": "device", "device": "gpu"},
    "cpu": {"policy": "device", "device": "cpu"},  # an OpenCL device such as PoCL
    "auto": {"policy": "auto"},
}


class Session:
    def __init__(self, program: str, command: str, rounds: int, keep: Optional[str]) -> None:
        self.program = program
        self.command = command
        self.keep = keep  # a folder for the files that rows make
        self.rounds = rounds
        self.running: Optional[Worker] = None
        self.devices = self.worker.devices()

    @property
    def worker(self) -> Worker:
        """One process serves row after row, which saves starting drivers and sending inputs."""
        self.running = self.running or Worker(self.program)
        return self.running

    def stop_worker(self) -> None:
        if self.running:
            self.running.close()
        self.running = None

    def lack(self, place: str) -> str:
        """Why nothing can run in a place, or "" if it can."""
        if place == "auto" or any(device.type == place for device in self.devices):
            return ""
        return f"no OpenCL {place.upper()} device"
