"""The clusterer: body forms and size charts on request, at a priority that leaves the processor to fittings."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.node import Node
from threadpoolctl import threadpool_limits

from bodyform.files.folder import RECORDS_FILE, inside
from bodyform.files.refusal import Refusal
from bodyform.measure.batch import list_inputs, measure_inputs
from bodyform.measure.people import read_people
from bodyform.measure.person import GENDERS
from bodyform.population.chart import TOLERANCE
from bodyform.population.forms import FormOptions, study_forms
from bodyform.population.groups import Entries, measurement_names
from bodyform.population.measured import FOLDER, measure_once
from bodyform.population.sizing import SizeOptions, study_sizes
from bodyform.studio.customers import recorded_people
from bodyform_msgs.msg import Customers, Progress, SizeChart
from bodyform_msgs.srv import ClusterBodies, DesignSizes
from bodyform_nodes import qos
from bodyform_nodes.parameters import data_folder, declare
from bodyform_nodes.running import run


class Clusterer(Node):
    """Requests are served one at a time, in the order of their arrival."""

    def __init__(self) -> None:
        super().__init__("clusterer")
        self._folder = data_folder(self)
        niceness = declare(self, "niceness", 19, "How readily its work yields the processor.", within=(0, 19))
        os.nice(niceness)  # the thread that serves requests starts later, and so inherits this, as do its workers
        threadpool_limits(1)
        self._progress = self.create_publisher(Progress, "~/progress", qos.EVENTS)
        self.create_service(ClusterBodies, "cluster_bodies", partial(self._answer, self._cluster))
        self.create_service(DesignSizes, "design_sizes", partial(self._answer, self._design))

    def _answer(self, work: Callable[[Any, Any], None], request: Any, response: Any) -> Any:
        try:
            work(request, response)
            response.code = response.OK
        except Refusal as refusal:
            response.code, response.message = refusal.code, refusal.message
            self.get_logger().warning(refusal.message)
        self._announce("Done")
        return response

    def _cluster(self, request: ClusterBodies.Request, response: ClusterBodies.Response) -> None:
        from bodyform.report.forms import write_forms

        options = FormOptions(
            request.basis or "form",
            measurement_names(request.on),
            request.normalise_height,
            request.linkage or "ward",
            request.components or None,
            request.clusters or None,
            request.customers.pool_genders,
        )
        out = inside(self._folder, request.out or "forms")
        entries = self._gather(request.customers, out)
        study = study_forms(entries, options, self._announce)
        self._announce("Writing the report")
        response.report, response.forms = map(str, write_forms(out, study, entries, self._paths(request.customers)))
        response.labels = [-1 if label is None else label for label in study.labels]
        response.names = [form.name for form in study.forms]
        response.counts = [form.count for form in study.forms]
        response.stability = [form.stability for form in study.forms]
        response.left_out = [refused.message for refused in study.left_out]
        response.message = " ".join(f"{each.group.title}: {each.verdict}." for each in study.clusterings)

    def _design(self, request: DesignSizes.Request, response: DesignSizes.Response) -> None:
        from bodyform.report.sizes import write_sizes

        chart = inside(self._folder, request.chart) if request.chart else None
        options = SizeOptions(
            measurement_names(request.on),
            request.count or None,
            tuple(request.tolerance) or (TOLERANCE,),
            request.method or "free",
            request.customers.pool_genders,
            chart,
        )
        out = inside(self._folder, request.out or "sizes")
        study = study_sizes(self._gather(request.customers, out), options, self._announce)
        self._announce("Writing the report")
        response.report = str(write_sizes(out, study, [*self._paths(request.customers), *filter(None, [chart])]))
        response.charts = [
            SizeChart(
                gender=sizing.group.gender,
                labels=sizing.designed.chart.labels,
                names=sizing.designed.chart.names,
                values=sizing.designed.chart.sizes.ravel().tolist(),
                production=sizing.designed.production.tolist(),
                accommodated=sizing.accommodated,
            )
            for sizing in study.sizings
        ]
        response.accommodated, response.chart_accommodated = study.accommodated, study.own_accommodated
        response.left_out = [refused.message for refused in study.left_out]
        response.message = f"The designed sizes fit {study.accommodated:.1%} of held-out people."

    def _paths(self, customers: Customers) -> list[Path]:
        return [inside(self._folder, path) for path in customers.inputs]

    def _gather(self, customers: Customers, out: Path) -> Entries:
        if customers.gender not in ("", *GENDERS):
            raise Refusal("bad_request", f"The gender is {customers.gender!r}. Give female or male, or none.")
        if customers.records == bool(customers.inputs):
            raise Refusal("bad_request", "Name either some inputs or the records.")
        self._announce("Reading")
        if customers.records:
            return recorded_people(self._folder / RECORDS_FILE, customers.since, customers.until, customers.gender)
        columns, gender = dict(mapping.rpartition("=")[::2] for mapping in customers.columns), customers.gender or None
        inputs = list_inputs(self._paths(customers), partial(read_people, columns=columns, gender=gender), once=True)
        # A link in a folder may lead anywhere.
        scans = [inside(self._folder, str(item)) for item in inputs if isinstance(item, Path)]
        measure = partial(measure_once, folder=inside(self._folder, str(out / FOLDER)), gender=gender)
        entries, done = [], 0
        for item, entry in zip(inputs, measure_inputs(inputs, measure, start="spawn"), strict=True):
            entries.append(entry)
            if isinstance(item, Path):
                self._announce("Measuring scans", done := done + 1, len(scans))
        return entries

    def _announce(self, stage: str, done: int = 0, total: int = 0) -> None:
        self._progress.publish(Progress(stage=stage, done=done, total=total))


def main() -> None:
    run(Clusterer)
