"""A small graph model with three indexing calls that do not port as they are, and two that do.

xcheck record examples/porting/model.py
xcheck try recording -b paddle -b tensorflow -b torch-onnx
"""

import torch


class GraphModel(torch.nn.Module):
    def __init__(self, kinds: int = 10, width: int = 4) -> None:
        super().__init__()
        self.table = torch.nn.Parameter(torch.randn(kinds, width))
        self.head = torch.nn.Linear(width, 1)

    def forward(self, kinds: torch.Tensor, edges: torch.Tensor, parents: torch.Tensor) -> torch.Tensor:
        nodes = self.table.index_select(0, kinds)
        source, target = edges
        messages = nodes.index_select(0, source)
        rows = target[:, None].expand_as(messages)
        nodes = nodes.scatter_reduce(0, rows, messages, "mean")  # the mean of each node and its neighbours
        nodes = nodes + nodes[parents]  # a root's parent is -1, the last node
        latest = torch.zeros_like(nodes).scatter(0, rows, messages)  # a node may have several messages
        return self.head(nodes + latest).sum()


if __name__ == "__main__":
    torch.manual_seed(0)
    kinds = torch.tensor([3, 1, 4, 1, 5])
    edges = torch.tensor([[0, 1, 2, 3, 4, 0], [1, 2, 1, 1, 0, 3]])
    parents = torch.tensor([-1, 0, 0, 1, 2])
    loss = GraphModel()(kinds, edges, parents)
    loss.backward()
    print(f"loss {loss.item():.4f}")
