"""Five hundred chains in Dallinger. This runs in Dallinger's environment, as its experiment.py."""

from typing import Any

from dallinger.experiment import Experiment
from dallinger.networks import Chain
from dallinger.nodes import Source


class Seed(Source):
    __mapper_args__ = {"polymorphic_identity": "seed"}  # noqa: RUF012

    def _contents(self) -> str:
        return "[0, 0, 0, 1]"


class Chains(Experiment):
    experiment_repeats = 500

    def create_network(self) -> Any:
        network = Chain(max_size=21)
        self.save(network)
        Seed(network=network)
        return network

    def add_node_to_network(self, node: Any, network: Any) -> None:
        network.add_node(node)
        node.neighbors(direction="from")[0].transmit()
        node.receive()
