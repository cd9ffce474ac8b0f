# numpy 2.6.0, numpy.take: hang with mode=wrap, an index of 2^30 or more.
import faulthandler
import numpy as np

faulthandler.dump_traceback_later(10, exit=True)  # a hang ends with status 1
data = np.array([2.0], 'float32')
indices = np.array([-4611686018427387904], 'int64')
out = np.take(data, indices, 0, mode='wrap')
actual = np.asarray(out)
print('got', actual)
