"""One fitting on its way through the studio: what each stage has said so far, and its record."""

from dataclasses import dataclass, field
from typing import Any

from bodyform.files.refusal import Refusal
from bodyform.mannequin.interpolate import Shape
from bodyform.measure.result import Measurements
from bodyform.studio.advice import Advice
from bodyform.studio.desk import ARRIVED, CLASSIFYING, IN_ITS_TURN, MOVING, SHAPING
from bodyform.studio.records import Record
from bodyform_msgs import msg
from bodyform_msgs.action import Fit
from bodyform_nodes import messages

FIELDS = {
    CLASSIFYING: ("gender", "size", "confidence"),
    SHAPING: ("mannequin", "positions", "target", "predicted", "out_of_reach", "note"),
    MOVING: (),
}


@dataclass
class Case:
    """`fitting` fills as the stages answer. `asked` is empty for a scan that no operator claimed.

    `body` holds the avatar's coefficients, and `made_up` marks a body that is no real person's. `answers` holds
    the message with which each stage answered the order. `cloud` is the serialised scan, until it is measured.
    """

    fitting: msg.Fitting = field(default_factory=lambda: msg.Fitting(source=msg.Fitting.SCAN))
    asked: Fit.Goal = field(default_factory=Fit.Goal)
    goal: Any = None
    cloud: bytes = b""
    measured: msg.Measurements | None = None
    order: msg.Order = field(default_factory=msg.Order)
    measurements: Measurements = field(default_factory=lambda: Measurements({}))
    body: tuple[float, ...] = ()
    made_up: bool = False
    file: str = ""
    size_label: str = ""
    answers: dict[str, Any] = field(default_factory=dict)
    advice: dict[str, str] = field(default_factory=dict)

    def cancelled(self) -> bool:
        return bool(self.goal and self.goal.is_cancel_requested)

    def take_measurements(self, message: msg.Measurements) -> None:
        self.measured, self.cloud = message, b""
        self.measurements, self.body = messages.from_measurements(message.values), tuple(message.shape)
        self.order = msg.Order(
            id=message.id,
            scanned=message.scanned,
            measured=message.measured,
            go_ahead=True,
            customer=self.asked.customer,
            gender=self.asked.gender,
            age=self.asked.age,
            weight=self.asked.weight,
        )

    def take_answer(self, stage: str, message: Any) -> bool:
        """False for a repeat, or an answer to another order of the same id, as a bag may hold."""
        if stage in self.answers or (stage != MOVING and message.order != self.order):
            return False
        self.answers[stage] = message
        _copy(message, self.fitting, *FIELDS[stage])
        return True

    def stage(self) -> str:
        """The first stage that has not answered; the answers may come in any order. A stage's refusal is raised."""
        for stage in IN_ITS_TURN:
            if stage not in self.answers:
                return stage
            if self.answers[stage].code:
                raise Refusal(self.answers[stage].code, self.answers[stage].message)
        return ARRIVED

    def take_correction(self, shape: Shape) -> None:
        _copy(messages.to_shape(shape, self.order), self.fitting, "positions", "predicted", "out_of_reach")
        self.fitting.note = " ".join(filter(None, [self.fitting.note, shape.note]))

    def take_advice(self, advice: Advice) -> None:
        self.advice, self.fitting.form = advice.lines(), advice.form
        if advice.size:
            self.fitting.recommended_size, self.fitting.recommended_fits = advice.size.label, bool(advice.size.fits)
            self.fitting.ease = messages.to_values(advice.size.ease)
        self.fitting.photos = [
            msg.NearestPhoto(garment=photo.garment, size=photo.size, path=str(photo.path), gap=float(photo.gap))
            for photo in advice.photos
        ]

    def conclude(self, refusal: Refusal | None) -> None:
        fitting = self.fitting
        fitting.customer, fitting.amends = self.asked.customer, self.asked.amends
        fitting.gender, fitting.gender_given = fitting.gender or self.asked.gender, bool(self.asked.gender)
        fitting.values = messages.to_measurements(self.measurements)
        fitting.done, fitting.code = refusal is None, refusal.code if refusal else ""
        held = f"{fitting.mannequin} holds {'its nearest' if fitting.out_of_reach else 'the'} shape. {fitting.note}"
        fitting.message = refusal.message if refusal else held.strip()

    def record(self) -> Record:
        fitting = self.fitting
        return Record(
            id=fitting.id,
            measurements=self.measurements,
            amends=fitting.amends,
            customer=fitting.customer,
            gender=fitting.gender,
            gender_given=fitting.gender_given,
            size=fitting.size,
            size_label=self.size_label,
            age=self.asked.age or None,
            weight_kg=self.asked.weight or None,
            shape=self.body,
            simulated=self.made_up,
            source=self.file,
            mannequin=fitting.mannequin,
            reached=messages.from_values(fitting.predicted),
            out_of_reach=messages.from_values(fitting.out_of_reach),
            advice=self.advice,
            code=fitting.code,
            message=fitting.message if fitting.code else "",
        )

    def carry_on(self, record: Record) -> None:
        """Start from an earlier fitting. What the operator gives now wins over what it holds."""
        self.measurements, self.body = record.measurements, record.shape
        self.made_up, self.file, self.size_label = record.simulated, record.source, record.size_label
        asked = self.asked
        asked.customer = asked.customer or record.customer
        asked.gender = asked.gender or (record.gender if record.gender_given else "")
        asked.age, asked.weight = float(asked.age or record.age or 0), float(asked.weight or record.weight_kg or 0)

    def restore(self, record: Record) -> None:
        self.carry_on(record)
        _copy(record, self.fitting, "gender", "size", "mannequin")
        self.fitting.predicted = messages.to_values(record.reached)
        self.fitting.out_of_reach = messages.to_values(record.out_of_reach)
        self.conclude(Refusal(record.code, record.message) if record.code else None)


def _copy(source: object, target: object, *names: str) -> None:
    for name in names:
        setattr(target, name, getattr(source, name))
