import numpy as np
import onnx

from segapp.engine.evidence.objects.network.architecture import INPUTS
from segapp.engine.evidence.objects.network.runtime import _program
from segapp.io.models import preset


def test_the_program_passes_onnxs_own_checker_and_holds_the_weights():
    model = preset("nuclei")
    program = onnx.load_from_string(_program(model, INPUTS))
    onnx.checker.check_model(program, full_check=True)
    stored = {each.name: onnx.numpy_helper.to_array(each) for each in program.graph.initializer}
    for i, weight in enumerate(model.weights):
        assert np.array_equal(stored[f"weight{i}"], weight)
