"""One serial port: questions, answers, and the multiplexer that routes them to a board."""

import errno
import os
import termios
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

import serial

from bodyform.files.refusal import Refusal
from bodyform.hardware.maestro import HIGH, LOW, REPLY_BYTES, Op, halves, packet
from bodyform.hardware.wiring import Board, Port, Selector

REPLY_TIME = 0.1  # seconds: a board answers in about 1 ms, and a USB adapter may hold the answer for 16
SIMULATED_REPLY_TIME = 1.0  # emulated boards wait their turn for the processor
WRITE_TIME = 3.0  # seconds: pyserial counts a pause of this process too, and ROS can make one of 2
QUIET = 0.03  # seconds of silence that end a drain
LONGEST_DRAIN = 0.5
SWITCH_TIME = 0.003  # seconds allowed for the selector to act on a command
BITS_PER_BYTE = 10
ATTEMPTS = 3
REMEDIES = {
    errno.EWOULDBLOCK: "Another program holds it. End that program.",
    errno.EACCES: "Add this user to the dialout group, and log in again.",
}


class Line:
    """Opens its port when needed, so that an adapter which comes back is found again under its name.

    Every failure is a Refusal. After `no_port` the line is closed; after `no_reply` other boards can still be used.
    """

    def __init__(self, port: Port, path: str) -> None:
        self.port = port
        self._serial = serial.Serial(baudrate=port.baud, timeout=QUIET, write_timeout=WRITE_TIME, exclusive=True)
        self._serial.port = path
        self._routed: int | None = None
        self._answer_owed = False
        self._sent_by = 0.0

    @property
    def is_open(self) -> bool:
        return self._serial.is_open

    def open(self) -> None:
        with self._port_errors():
            if not self.is_open:
                self._serial.open()
                with suppress(ValueError):  # only some adapters hold answers back, and can be told not to
                    self._serial.set_low_latency_mode(True)

    def close(self) -> None:
        self._routed = None
        with suppress(OSError):
            self._serial.close()

    def send(self, board: Board, op: Op, packets: Iterable[Sequence[int]]) -> None:
        """Send one command for each item of data in `packets`."""
        self.open()
        with self._port_errors():
            if not any(self._route(board) for _ in range(ATTEMPTS)):
                raise self._silence(board)
            self._write(board.device, op, packets)

    def ask(self, board: Board, op: Op, *data: int, attempts: int = ATTEMPTS) -> int:
        """A board's answer. It has no checksum, so no single answer proves anything."""
        self.open()
        with self._port_errors():
            for _ in range(attempts):
                if self._route(board) and (answer := self._exchange(board.device, op, *data)) is not None:
                    return answer
                self._routed = None
        raise self._silence(board)

    def drain(self) -> bool:
        """Discard input until the line is quiet, and say if there was any. One late byte shifts every later answer."""
        deadline, discarded = time.monotonic() + LONGEST_DRAIN, False
        with self._port_errors():
            while time.monotonic() < deadline and self._serial.read(4096):
                discarded = True
        return discarded

    def _route(self, board: Board) -> bool:
        """Set the switches, if there are any, and confirm that this board is the one that answers."""
        selector = self.port.selector
        if selector is None or board.switch is None or self._routed == board.switch:
            return True
        self._routed = None
        for step in _switching(selector, board.switch):
            self._write(selector.device, Op.SET_TARGET, [(channel, *halves(level)) for channel, level in step])
            time.sleep(self._backlog() + SWITCH_TIME)  # a byte that the switch cuts short is an error to its board
        if self._exchange(selector.device, Op.GET_POSITION, selector.inhibit_channel) is None:
            return False
        if self._exchange(board.device, Op.GET_MOVING_STATE) is None:
            return False
        self._routed = board.switch
        return True

    def _exchange(self, device: int, op: Op, *data: int) -> int | None:
        if self._serial.in_waiting:
            self.drain()
        self._write(device, op, [data])
        patience = SIMULATED_REPLY_TIME if self.port.simulated else REPLY_TIME
        deadline = time.monotonic() + patience + self._backlog()
        answer, overdue = b"", False
        while len(answer) < REPLY_BYTES[op]:
            if overdue:
                self._answer_owed = True
                self.drain()
                return None
            overdue = time.monotonic() + QUIET > deadline
            answer += self._serial.read(REPLY_BYTES[op] - len(answer))
        self._sent_by = 0.0
        if self._answer_owed and self.drain():  # more came, so this was the late answer to an earlier question
            return None
        self._answer_owed = False
        return int.from_bytes(answer, "little")

    def _write(self, device: int, op: Op, packets: Iterable[Sequence[int]]) -> None:
        message = b"".join(packet(device, op, *data, crc=self.port.crc) for data in packets)
        self._serial.write(message)
        self._sent_by = time.monotonic() + self._backlog() + len(message) * BITS_PER_BYTE / self.port.baud

    def _backlog(self) -> float:
        """Seconds until all that was written has gone down the wire."""
        return max(0.0, self._sent_by - time.monotonic())

    def _silence(self, board: Board) -> Refusal:
        selector = self.port.selector
        behind = f" behind selector {selector.device}, switch {board.switch}," if selector else ""
        return Refusal(
            "no_reply",
            f"Device {board.device}{behind} on {self._serial.port} does not answer. Check its power and wires, and in "
            "the Maestro Control Center its serial mode (USB Dual Port or USB Chained; UART for a board further "
            f"down a chain), device number, number of channels, and that CRC is {'on' if self.port.crc else 'off'}.",
        )

    @contextmanager
    def _port_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error, ValueError) as error:  # ValueError: a baud rate that the adapter lacks
            self.close()
            number = error.args[0] if isinstance(error.args[0], int) else errno.EIO
            remedy = REMEDIES.get(number, "Check the cable, and the path in the fleet file.")
            if self.port.simulated and number not in REMEDIES:
                remedy = "Wait for the simulator node, or start it."
            code = "port_busy" if number == errno.EWOULDBLOCK else "no_port"
            raise Refusal(code, f"{self._serial.port} cannot be used: {os.strerror(number)}. {remedy}") from error


def _switching(selector: Selector, switch: int) -> list[list[tuple[int, int]]]:
    """Channels and levels to inhibit, then to address and enable. No board is connected while the address changes."""
    address = [(channel, HIGH if switch >> bit & 1 else LOW) for bit, channel in enumerate(selector.address_channels)]
    return [[(selector.inhibit_channel, HIGH)], [*address, (selector.inhibit_channel, LOW)]]
