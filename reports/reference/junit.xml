<?xml version="1.0" encoding="utf-8"?>
<testsuites name="xcheck" tests="95" failures="0" errors="0" skipped="2" time="117.469">
  <testsuite name="numpy 2.4.6" tests="12" failures="0" errors="0" skipped="0" time="18.580">
    <properties>
      <property name="seed" value="0" />
    </properties>
    <testcase classname="numpy.cpu.eager.take" name="numpy.take" time="3.297092">
      <system-out>2,400 cases checked

numpy 2.4.6 · numpy.take · hang · 6985ce (known)
when       mode=wrap, an index of 2^30 or more
data [2.]   indices [4611686018427387904]
note       still running after 1.6 s of CPU time
also in    numpy.take:out
known      Wrapping subtracts the length in a loop, so the time grows with the index and a huge one
           never returns.
python reproducers/6985ce.py</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.take" name="numpy.take:out" time="3.750618">
      <system-out>600 cases checked

numpy 2.4.6 · numpy.take · hang · 6985ce (known)
when       mode=wrap, an index of 2^30 or more
data [2.]   indices [4611686018427387904]
note       still running after 1.6 s of CPU time
also in    numpy.take:out
known      Wrapping subtracts the length in a loop, so the time grows with the index and a huge one
           never returns.
python reproducers/6985ce.py</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.take" name="numpy.ndarray.__getitem__:axis" time="0.410810">
      <system-out>2,400 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.take_along_axis" name="numpy.take_along_axis" time="0.416552">
      <system-out>2,400 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.gather_nd" name="numpy.ndarray.__getitem__" time="0.530821">
      <system-out>2,400 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.scatter" name="numpy.put" time="3.448797">
      <system-out>2,400 cases checked

numpy 2.4.6 · numpy.put · hang · 65e46a (known)
when       mode=wrap, an index of 2^30 or more
data [2.]   indices [4611686018427387904]   updates [3.]
with       axis=None
note       still running after 1.6 s of CPU time
also in    numpy.put:scalar
known      Wrapping subtracts the length in a loop, so the time grows with the index and a huge one
           never returns.
python reproducers/65e46a.py</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.scatter" name="numpy.put:scalar" time="3.655786">
      <system-out>600 cases checked

numpy 2.4.6 · numpy.put · hang · 65e46a (known)
when       mode=wrap, an index of 2^30 or more
data [2.]   indices [4611686018427387904]   updates [3.]
with       axis=None
note       still running after 1.6 s of CPU time
also in    numpy.put:scalar
known      Wrapping subtracts the length in a loop, so the time grows with the index and a huge one
           never returns.
python reproducers/65e46a.py</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.scatter" name="numpy.ndarray.__setitem__:axis" time="0.454989">
      <system-out>2,400 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.put_along_axis" name="numpy.put_along_axis" time="0.489709">
      <system-out>2,400 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.scatter_nd" name="numpy.ndarray.__setitem__" time="0.606616">
      <system-out>2,400 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.scatter_nd" name="numpy.ufunc.at" time="1.130161">
      <system-out>4,800 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.scatter" name="numpy.ufunc.at:axis" time="0.387749">
      <system-out>1,200 cases checked</system-out>
    </testcase>
  </testsuite>
  <testsuite name="torch 2.13.0+cpu" tests="36" failures="0" errors="0" skipped="0" time="31.230">
    <properties>
      <property name="seed" value="0" />
    </properties>
    <testcase classname="torch.cpu.eager.take" name="torch.index_select" time="0.752430">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.take" name="torch.index_select:out" time="0.315648">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.take" name="torch.take" time="0.666255">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.take" name="torch.take:out" time="0.317010">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.take_along_axis" name="torch.gather" time="1.003025">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.take_along_axis" name="torch.gather:out" time="0.420097">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.take_along_axis" name="torch.take_along_dim" time="0.978679">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.take_along_axis" name="torch.take_along_dim:out" time="0.331734">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.gather_nd" name="torch.Tensor.__getitem__" time="0.772165">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.scatter" time="1.262279">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.Tensor.scatter_" time="0.676685">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.scatter:out" time="0.397689">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.scatter:scalar" time="0.464122">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.scatter_add" time="1.193479">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.Tensor.scatter_add_" time="0.480099">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.scatter_add:out" time="0.478468">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.scatter_reduce" time="3.174179">
      <system-out>6,000 cases checked

torch 2.13.0+cpu · torch.scatter_reduce · wrong gradient · 502711 (known)
when       reduce=max, axes before the indexed one, updates larger than the indices
data [[2.]]   indices [[0]]   updates [[3.], [3.]]   cotangent [[1.]]
with       axis=1, updates_fit=corner
d/updates  expected [[1.], [0.]]   got [[1.], [1.]]
also in    torch.Tensor.scatter_reduce_
known      Backward is documented as unsupported for a src larger than the index, but where the
           shapes happen to broadcast it returns a wrong gradient and no error.
           https://github.com/pytorch/pytorch/issues/188843
python reproducers/502711.py

torch 2.13.0+cpu · torch.scatter_reduce · wrong value · 660461 (known)
when       dtype=float32 or float64 or float16 or bfloat16, index_dtype=int64, axes after the
           indexed one, indices smaller than the data off the axis, an operand or an axis of 9 or
           more elements, indices with stride 0
data [[[1., 1., 1., 1., 1., 1.], [1., 1., 1., 1., 1., ... &lt;shape (1, 4, 6)&gt;
indices [[[0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]]
updates [[[1., 1., 1., 1., 1.], [1., 1., 1., 1., 1.], [1., 1., 1., 1., 1.], [1., 1., 1., 1., 1.]]]
with       index_fit=corner, reduce=add, indices expanded
result     expected [[[2., 2., 2., 2., 2., 1.], [2., 2., 2., 2., 2., ... &lt;shape (1, 4, 6)&gt;
           got [[[2., 2., 2., 2., 2., 2.], [2., 2., 2., 2., 2., ... &lt;shape (1, 4, 6)&gt;
wrong at   [0, 0, 5] is 2. for 1.; [0, 1, 5] is 2. for 1.; [0, 2, 5] is 2. for 1. and more
known      The fast path for an expanded index assumes that all operands have rows of the same
           length.
python reproducers/660461.py

torch 2.13.0+cpu · torch.scatter_reduce · wrong gradient · 712abc (known)
when       reduce=mul, updates larger than the indices
data [[2.]]   indices [[0]]   updates [[3.], [4.]]   cotangent [[1.]]
with       axis=1, updates_fit=corner
d/updates  expected [[2.], [0.]]   got [[2.], [1.5]]
known      Backward is documented as unsupported for a src larger than the index, but where the
           shapes happen to broadcast it returns a wrong gradient and no error.
           https://github.com/pytorch/pytorch/issues/188843
python reproducers/712abc.py

torch 2.13.0+cpu · torch.scatter_reduce · wrong gradient · d0a782 (known)
when       reduce=max or min, a tie with an excluded element
data [0.]   indices [0]   updates [0.]   cotangent [1.]
with       reduce=max, include_self=False
d/updates  expected [1.]   got [0.5]
also in    torch.Tensor.scatter_reduce_
known      With include_self=False, an excluded element that equals the result still takes a share
           of the gradient.
python reproducers/d0a782.py

torch 2.13.0+cpu · torch.scatter_reduce · wrong forward-mode derivative · faa6fd (known)
when       reduce=mul
data [2.]   indices [0]   updates [3.]
tangent    expected [13.]   got [0.]
known      The forward-mode derivative of prod is not implemented, and comes back as zero with no
           error.
python reproducers/faa6fd.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.Tensor.scatter_reduce_" time="2.056993">
      <system-out>1,500 cases checked

torch 2.13.0+cpu · torch.scatter_reduce · wrong gradient · 502711 (known)
when       reduce=max, axes before the indexed one, updates larger than the indices
data [[2.]]   indices [[0]]   updates [[3.], [3.]]   cotangent [[1.]]
with       axis=1, updates_fit=corner
d/updates  expected [[1.], [0.]]   got [[1.], [1.]]
also in    torch.Tensor.scatter_reduce_
known      Backward is documented as unsupported for a src larger than the index, but where the
           shapes happen to broadcast it returns a wrong gradient and no error.
           https://github.com/pytorch/pytorch/issues/188843
python reproducers/502711.py

torch 2.13.0+cpu · torch.scatter_reduce · wrong gradient · d0a782 (known)
when       reduce=max or min, a tie with an excluded element
data [0.]   indices [0]   updates [0.]   cotangent [1.]
with       reduce=max, include_self=False
d/updates  expected [1.]   got [0.5]
also in    torch.Tensor.scatter_reduce_
known      With include_self=False, an excluded element that equals the result still takes a share
           of the gradient.
python reproducers/d0a782.py

torch 2.13.0+cpu · torch.Tensor.scatter_reduce_ · wrong gradient · 299952 (known)
when       reduce=mul, dtype=complex64 or complex128
data [1+1j]   indices [0]   updates [2+2j]   cotangent [1+0j]
with       complex64 data
d/data     expected [2-2j]   got [2+2j]
known      The complex gradient of prod is not conjugated. Some forms refuse complex gradients; the
           others return this silently.
python reproducers/299952.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.scatter_reduce:out" time="1.178606">
      <system-out>1,500 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter_nd" name="torch.index_put" time="1.203490">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter_nd" name="torch.Tensor.index_put_" time="0.654392">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter_nd" name="torch.Tensor.__setitem__" time="0.586268">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.put" time="0.962771">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.Tensor.put_" time="0.515643">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_add" time="1.064176">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.Tensor.index_add_" time="0.445723">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_add:out" time="0.474161">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_reduce" time="1.499317">
      <system-out>3,000 cases checked

torch 2.13.0+cpu · torch.index_reduce · wrong second-order derivative · 7ddcc5 (known)
when       reduce=mul, include_self=False, a NaN
data [nan]   indices [0]   updates [2.]   cotangent [1.]
tangent    expected [5.]   got [nan]
known      An excluded NaN or infinity in the input leaks into the double backward of prod.
python reproducers/7ddcc5.py

torch 2.13.0+cpu · torch.index_reduce · wrong gradient · a3357f (known)
when       reduce=max or min, a tie with an excluded element
data [2.]   indices [0]   updates [2.]   cotangent [1.]
with       reduce=max, include_self=False
d/updates  expected [1.]   got [0.5]
also in    torch.Tensor.index_reduce_
known      With include_self=False, an excluded element that equals the result still takes a share
           of the gradient.
python reproducers/a3357f.py

torch 2.13.0+cpu · torch.index_reduce · gradient raises · c03af7 (known)
when       include_self=False, index_dtype=int32
data [2.]   indices [0]   updates [3.]   cotangent [1.]
with       reduce=mul, int32 indices
error      IndexError: index_fill_(): Expected dtype int64 for index.
also in    torch.Tensor.index_reduce_
known      The docs allow an int32 index, but the backward pass hands it to index_fill, which
           refuses it.
python reproducers/c03af7.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.Tensor.index_reduce_" time="1.535489">
      <system-out>750 cases checked

torch 2.13.0+cpu · torch.index_reduce · wrong gradient · a3357f (known)
when       reduce=max or min, a tie with an excluded element
data [2.]   indices [0]   updates [2.]   cotangent [1.]
with       reduce=max, include_self=False
d/updates  expected [1.]   got [0.5]
also in    torch.Tensor.index_reduce_
known      With include_self=False, an excluded element that equals the result still takes a share
           of the gradient.
python reproducers/a3357f.py

torch 2.13.0+cpu · torch.index_reduce · gradient raises · c03af7 (known)
when       include_self=False, index_dtype=int32
data [2.]   indices [0]   updates [3.]   cotangent [1.]
with       reduce=mul, int32 indices
error      IndexError: index_fill_(): Expected dtype int64 for index.
also in    torch.Tensor.index_reduce_
known      The docs allow an int32 index, but the backward pass hands it to index_fill, which
           refuses it.
python reproducers/c03af7.py

torch 2.13.0+cpu · torch.Tensor.index_reduce_ · wrong gradient · 43a453 (known)
when       reduce=mean, dtype=float16 or bfloat16, 128 or more indices for one place, an operand or
           an axis of 2048 or more elements
data [2.]   indices [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ... &lt;shape (2052,)&gt;
updates [1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2052,)&gt;   cotangent [1.]
with       float16 data
d/data     expected [0.000487]   got [0.0004883]
known      The count of a mean is kept in the dtype of the data, where it stops growing at 256 or
           2048.
python reproducers/43a453.py

torch 2.13.0+cpu · torch.Tensor.index_reduce_ · wrong gradient · b98c7a (known)
when       reduce=mul, dtype=complex64 or complex128
data [[1+1j]]   indices [0]   updates [[2+2j]]   cotangent [[1+0j]]
with       axis=1, complex64 data
d/data     expected [[2-2j]]   got [[2+2j]]
known      The complex gradient of prod is not conjugated. Some forms refuse complex gradients; the
           others return this silently.
python reproducers/b98c7a.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_reduce:out" time="0.654264">
      <system-out>750 cases checked

torch 2.13.0+cpu · torch.index_reduce:out · rejects valid input · 30b1e7 (known)
when       reduce=mul, dtype=float16 or bfloat16, data of rank 2 or more, an axis of length 1
data [[2.]]   indices [0, 0]   updates [[3.], [4.]]
with       float16 data
result     expected [[24.]]
error      RuntimeError: iter.ninputs() == traits::arity INTERNAL ASSERT FAILED at
           "/__w/pytorch/pytorch/aten/src/ATen/native/cpu/Loops.h":351, please report a bug to
           PyTorch.
known      A half-precision product of slices trips an internal assert that asks for a bug report.
python reproducers/30b1e7.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_copy" time="1.079726">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.Tensor.index_copy_" time="0.526876">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_copy:out" time="0.420770">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_fill" time="1.407756">
      <system-out>3,000 cases checked

torch 2.13.0+cpu · torch.index_fill · gradient raises · 123fcd (known)
when       a negative index
data [2.]   indices [-1]   updates 3.   cotangent [1.]
with       updates_fit=broadcast
error      IndexError: index out of range in self
also in    torch.Tensor.index_fill_
known      The forward pass wraps a negative index, and the gradient of the value then refuses it.
python reproducers/123fcd.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.Tensor.index_fill_" time="0.835023">
      <system-out>750 cases checked

torch 2.13.0+cpu · torch.index_fill · gradient raises · 123fcd (known)
when       a negative index
data [2.]   indices [-1]   updates 3.   cotangent [1.]
with       updates_fit=broadcast
error      IndexError: index out of range in self
also in    torch.Tensor.index_fill_
known      The forward pass wraps a negative index, and the gradient of the value then refuses it.
python reproducers/123fcd.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_fill:scalar" time="0.444017">
      <system-out>750 cases checked</system-out>
    </testcase>
  </testsuite>
  <testsuite name="tensorflow 2.22.1" tests="14" failures="0" errors="0" skipped="0" time="28.464">
    <properties>
      <property name="seed" value="0" />
    </properties>
    <testcase classname="tensorflow.cpu.eager.take" name="tf.gather" time="1.255629">
      <system-out>600 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.take" name="tf.experimental.numpy.take" time="1.171810">
      <system-out>600 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.take_along_axis" name="tf.experimental.numpy.take_along_axis" time="2.807197">
      <system-out>600 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.gather_nd" name="tf.gather_nd" time="1.843891">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.gather_nd · gradient raises · 6dc201 (known)
when       a single index or tuple with no axis of its own
data [2.]   indices [0]   cotangent 1.
error      InvalidArgumentError: {{function_node
           __wrapped__ScatterNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Updates shape
           must have rank at least one. Found:[] [Op:ScatterNd] name:
agree with the spec: torch.Tensor.__getitem__
known      The forward pass takes a single index tuple, and the backward pass raises for it.
           https://github.com/tensorflow/tensorflow/issues/56628
python reproducers/6dc201.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter_nd" name="tf.scatter_nd" time="1.583950">
      <system-out>600 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter_nd" name="tf.tensor_scatter_nd_update" time="1.292583">
      <system-out>600 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter_nd" name="tf.tensor_scatter_nd_add" time="1.989167">
      <system-out>600 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter_nd" name="tf.tensor_scatter_nd_min" time="0.950352">
      <system-out>600 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter_nd" name="tf.tensor_scatter_nd_max" time="1.452085">
      <system-out>600 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter" name="tf.math.unsorted_segment_sum" time="2.413185">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.math.unsorted_segment_sum · wrong shape · 07f0ad (known)
when       index_dtype=int16, a negative index, an operand or an axis of 65536 or more elements
data &lt;shape (65536,), in arrays/07f0ad-2eb0-data.npy&gt;   indices [-1]   updates [2.]
with       reduce=add, include_self=False, int16 indices
result     expected &lt;shape (65536,), in arrays/07f0ad-2eb0-expected.npy&gt;   got []
note       expected shape (65536,), got (0,)
known      num_segments is cast to the dtype of the ids, so int16 ids, which the docs allow, fail or
           give the wrong shape with 32768 segments or more.
python reproducers/07f0ad.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter" name="tf.math.unsorted_segment_prod" time="2.117285">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.math.unsorted_segment_prod · wrong gradient · 406029 (known)
when       dtype=complex64 or complex128, duplicate indices
data [1+0j, 1+0j]   indices [0, 0]   updates [1+1j, 2+2j]   cotangent [1+0j, 1+0j]
with       reduce=mul, include_self=False, complex64 data
d/updates  expected [2-2j, 1-1j]   got [2+2j, 1+1j]
known      The complex gradient is not conjugated, unlike those of tf.multiply and tf.reduce_prod.
python reproducers/406029.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter" name="tf.math.unsorted_segment_min" time="2.432718">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.math.unsorted_segment_min · wrong second-order derivative · b58442 (known)
when       any input
data [3.4028235e+38, 3.4028235e+38]   indices [0]   updates [2.]   cotangent [1., 1.]
with       reduce=min, include_self=False
tangent    expected [5., 0.]   got [5., nan]
agree with the spec: torch.index_reduce
known      The gradient divides by the number of winners, which is zero in an empty segment, so
           differentiating it gives NaN there.
python reproducers/b58442.py

tensorflow 2.22.1 · tf.math.unsorted_segment_min · wrong value · bd454b (known)
when       an infinity
data [3.4028235e+38]   indices [0]   updates [inf]
with       reduce=min, include_self=False
result     expected [inf]   got [3.4028235e+38]
agree with the spec: torch.index_reduce
known      A segment that holds only an infinity gives the largest or lowest finite value, which the
           docs reserve for empty segments.
python reproducers/bd454b.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter" name="tf.math.unsorted_segment_max" time="2.621999">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.math.unsorted_segment_max · wrong value · 381012 (known)
when       an infinity
data [[-3.4028235e+38, -3.4028235e+38]]   indices [0]   updates [[inf, -inf]]
with       reduce=max, include_self=False
result     expected [[inf, -inf]]   got [[inf, -3.4028235e+38]]
agree with the spec: torch.index_reduce
known      A segment that holds only an infinity gives the largest or lowest finite value, which the
           docs reserve for empty segments.
python reproducers/381012.py

tensorflow 2.22.1 · tf.math.unsorted_segment_max · wrong second-order derivative · eea444 (known)
when       any input
data [-3.4028235e+38]   indices [-1]   updates [2.]   cotangent [1.]
with       reduce=max, include_self=False
tangent    expected [0.]   got [nan]
known      The gradient divides by the number of winners, which is zero in an empty segment, so
           differentiating it gives NaN there.
python reproducers/eea444.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter" name="tf.math.unsorted_segment_mean" time="4.532213">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.math.unsorted_segment_mean · wrong gradient · 80a783 (known)
when       dtype=bfloat16, 128 or more indices for one place, an operand or an axis of 256 or more
           elements
data [0.]   indices [[0, 0], [0, 0], [0, 0], [0, 0], [0, 0], [0, 0], ... &lt;shape (131, 2)&gt;
updates [[1., 1.], [1., 1.], [1., 1.], [1., 1.], [1., 1.], ... &lt;shape (131, 2)&gt;   cotangent [1.]
with       reduce=mean, include_self=False, bfloat16 data
d/updates  expected [[0.0038146973, 0.0038146973], [0.0038146973, ... &lt;shape (131, 2)&gt;
           got [[0.00390625, 0.00390625], [0.00390625, ... &lt;shape (131, 2)&gt;
wrong at   [0, 0] is 0.00390625 for 0.0038146973; [0, 1] is 0.00390625 for 0.0038146973; [1, 0] is
           0.00390625 for 0.0038146973 and more
known      The count of a mean is kept in the dtype of the data, where it stops growing at 256 or
           2048.
python reproducers/80a783.py</system-out>
    </testcase>
  </testsuite>
  <testsuite name="paddle 3.3.1" tests="24" failures="0" errors="0" skipped="0" time="31.744">
    <properties>
      <property name="seed" value="0" />
    </properties>
    <testcase classname="paddle.cpu.eager.take" name="paddle.take" time="1.090148">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.take · accepts invalid input · 0c7afa (known)
when       mode=raise, an index before the start
data [2.]   indices [-2]
with       axis=None
result     got [2.]
note       no error was raised
known      An index below -n is wrapped twice and accepted, although mode 'raise' promises an error.
python reproducers/0c7afa.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.take" name="paddle.gather" time="1.098105">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.gather · wrong shape · 8dafd5 (known)
when       index_dtype=int16 or int8 or uint8
data [[2.]]   indices [0]
with       axis=1, int16 indices
result     expected [[2.]]   got &lt;empty, shape (1, 1, 0)&gt;
note       expected shape (1, 1), got (1, 1, 0)
agree with the spec: numpy.ndarray.__getitem__:axis, numpy.take
known      An index dtype that the kernel does not know is not refused: the kernel is skipped, and
           what the output held is returned.
python reproducers/8dafd5.py

paddle 3.3.1 · paddle.gather · wrong gradient · d7e060 (known)
when       a single index or tuple with no axis of its own, axes before the indexed one, axes after
           the indexed one
data [[[2., 3.]]]   indices 0   cotangent [[1., 1.]]
with       axis=1
d/data     expected [[[1., 1.]]]   got [[[1., 0.]]]
agree with the spec: mxnet.nd.take, tf.experimental.numpy.take, tf.gather
known      With a 0-d index on a middle axis, most of the gradient is lost.
python reproducers/d7e060.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.take" name="paddle.gather:out" time="0.394846">
      <system-out>500 cases checked</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.take" name="paddle.index_select" time="1.473308">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.index_select · wrong gradient · b8f32a (known)
when       a negative index
data [2., 3.]   indices [-1]   cotangent [1.]
d/data     expected [0., 1.]   got [1., 0.]
known      The forward pass wraps a negative index, and the backward pass uses it as it is: a wrong
           gradient, or corrupt memory.
python reproducers/b8f32a.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.take" name="paddle.index_select:out" time="0.349275">
      <system-out>500 cases checked</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.take_along_axis" name="paddle.take_along_axis" time="1.332055">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.take_along_axis · wrong value · 8e28f6 (known)
when       index_dtype=int16 or int8 or uint8
data [2.]   indices [0]
with       int16 indices
result     expected [2.]   got [-107374180.]
also in    paddle.take_along_axis:out
agree with the spec: numpy.take_along_axis
known      An index dtype that the kernel does not know is not refused: the kernel is skipped, and
           what the output held is returned.
python reproducers/8e28f6.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.take_along_axis" name="paddle.take_along_axis:out" time="0.529706">
      <system-out>500 cases checked

paddle 3.3.1 · paddle.take_along_axis · wrong value · 8e28f6 (known)
when       index_dtype=int16 or int8 or uint8
data [2.]   indices [0]
with       int16 indices
result     expected [2.]   got [-107374180.]
also in    paddle.take_along_axis:out
agree with the spec: numpy.take_along_axis
known      An index dtype that the kernel does not know is not refused: the kernel is skipped, and
           what the output held is returned.
python reproducers/8e28f6.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.take_along_axis" name="paddle.index_sample" time="0.761258">
      <system-out>2,000 cases checked</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.gather_nd" name="paddle.gather_nd" time="0.778349">
      <system-out>2,000 cases checked</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.put_along_axis" name="paddle.put_along_axis" time="3.920176">
      <system-out>3,000 cases checked

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 04b192 (known)
when       updates larger than the indices
data [2.]   indices [0]   updates [3., 4.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [1., 0.]   got [1.]
note       expected shape (2,), got (1,)
also in    paddle.Tensor.put_along_axis_, paddle.scatter_add, paddle.scatter_reduce
known      The gradient of values that are larger than the indices has the shape of the indices.
python reproducers/04b192.py

paddle 3.3.1 · paddle.put_along_axis · rejects valid input · 4addd4 (known)
when       empty data, indices that broadcast
data &lt;empty, shape (1, 0)&gt;   indices [[0]]   updates &lt;empty, shape (1, 0)&gt;
with       index_fit=broadcast
result     expected &lt;empty, shape (1, 0)&gt;
error      ValueError: (InvalidArgument) The value (0) of the non-singleton dimension does not match
           the corresponding value (1) in shape for expand_v2 op. [Hint: Expected vec_in_dims[i] ==
           expand_shape[i], but received vec_in_dims[i]:0 != expand_shap...
also in    paddle.Tensor.put_along_axis_
agree with the spec: numpy.put_along_axis
known      An index of length 1 is not broadcast against an empty axis.
python reproducers/4addd4.py

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 4ed895 (known)
when       reduce=mul, a zero factor
data [2.]   indices [0]   updates [0.]   cotangent [1.]
d/updates  expected [2.]   got [nan]
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_reduce
agree with the spec: torch.scatter_reduce
known      The gradient of a product divides by each factor, so a zero factor gives NaN.
           https://github.com/PaddlePaddle/Paddle/issues/79717
python reproducers/4ed895.py

paddle 3.3.1 · paddle.put_along_axis · gradient crashes · 6628f2 (known)
when       a negative index
data [2.]   indices [-1]   updates [3.]   cotangent [1.]
note       the process died: Aborted
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
known      The forward pass wraps a negative index, and the backward pass uses it as it is: a wrong
           gradient, or corrupt memory.
python reproducers/6628f2.py

paddle 3.3.1 · paddle.put_along_axis · wrong value · b930ec (known)
when       more indices than the axis is long, indices that broadcast
data [[2.], [3.]]   indices [[0, 0]]   updates [4.]
with       axis=1, index_fit=broadcast, updates_fit=broadcast
result     expected [[4.], [4.]]   got [[4.], [3.]]
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar
agree with the spec: numpy.put_along_axis
known      If there are more indices than the indexed axis is long, the indices are not broadcast at
           all.
python reproducers/b930ec.py

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · be2d0d (known)
when       reduce=max or min, a tie with an excluded element
data [2.]   indices [0]   updates [2.]   cotangent [1.]
with       reduce=max, include_self=False
d/updates  expected [1.]   got [0.5]
also in    paddle.Tensor.put_along_axis_, paddle.scatter_reduce
known      With include_self=False, an excluded element that equals the result still takes a share
           of the gradient.
python reproducers/be2d0d.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.put_along_axis" name="paddle.Tensor.put_along_axis_" time="3.056927">
      <system-out>750 cases checked

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 04b192 (known)
when       updates larger than the indices
data [2.]   indices [0]   updates [3., 4.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [1., 0.]   got [1.]
note       expected shape (2,), got (1,)
also in    paddle.Tensor.put_along_axis_, paddle.scatter_add, paddle.scatter_reduce
known      The gradient of values that are larger than the indices has the shape of the indices.
python reproducers/04b192.py

paddle 3.3.1 · paddle.put_along_axis · rejects valid input · 4addd4 (known)
when       empty data, indices that broadcast
data &lt;empty, shape (1, 0)&gt;   indices [[0]]   updates &lt;empty, shape (1, 0)&gt;
with       index_fit=broadcast
result     expected &lt;empty, shape (1, 0)&gt;
error      ValueError: (InvalidArgument) The value (0) of the non-singleton dimension does not match
           the corresponding value (1) in shape for expand_v2 op. [Hint: Expected vec_in_dims[i] ==
           expand_shape[i], but received vec_in_dims[i]:0 != expand_shap...
also in    paddle.Tensor.put_along_axis_
agree with the spec: numpy.put_along_axis
known      An index of length 1 is not broadcast against an empty axis.
python reproducers/4addd4.py

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 4ed895 (known)
when       reduce=mul, a zero factor
data [2.]   indices [0]   updates [0.]   cotangent [1.]
d/updates  expected [2.]   got [nan]
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_reduce
agree with the spec: torch.scatter_reduce
known      The gradient of a product divides by each factor, so a zero factor gives NaN.
           https://github.com/PaddlePaddle/Paddle/issues/79717
python reproducers/4ed895.py

paddle 3.3.1 · paddle.put_along_axis · gradient crashes · 6628f2 (known)
when       a negative index
data [2.]   indices [-1]   updates [3.]   cotangent [1.]
note       the process died: Aborted
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
known      The forward pass wraps a negative index, and the backward pass uses it as it is: a wrong
           gradient, or corrupt memory.
python reproducers/6628f2.py

paddle 3.3.1 · paddle.put_along_axis · wrong value · b930ec (known)
when       more indices than the axis is long, indices that broadcast
data [[2.], [3.]]   indices [[0, 0]]   updates [4.]
with       axis=1, index_fit=broadcast, updates_fit=broadcast
result     expected [[4.], [4.]]   got [[4.], [3.]]
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar
agree with the spec: numpy.put_along_axis
known      If there are more indices than the indexed axis is long, the indices are not broadcast at
           all.
python reproducers/b930ec.py

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · be2d0d (known)
when       reduce=max or min, a tie with an excluded element
data [2.]   indices [0]   updates [2.]   cotangent [1.]
with       reduce=max, include_self=False
d/updates  expected [1.]   got [0.5]
also in    paddle.Tensor.put_along_axis_, paddle.scatter_reduce
known      With include_self=False, an excluded element that equals the result still takes a share
           of the gradient.
python reproducers/be2d0d.py

paddle 3.3.1 · paddle.Tensor.put_along_axis_ · wrong value · 0a0d16 (known)
when       index_dtype=int16 or int8 or uint8
data [2.]   indices [0]   updates [3.]
with       int16 indices
result     expected [3.]   got [2.]
agree with the spec: numpy.put_along_axis
known      An index dtype that the kernel does not know is not refused: the kernel is skipped, and
           what the output held is returned.
python reproducers/0a0d16.py

paddle 3.3.1 · paddle.Tensor.put_along_axis_ · gradient crashes · cac474 (known)
when       an index at the start of the axis, an empty operand
data &lt;empty, shape (0, 1)&gt;   indices [[0]]   updates [2.]   cotangent &lt;empty, shape (0, 1)&gt;
with       axis=1, index_fit=broadcast, updates_fit=broadcast
note       the process died: Segmentation fault
also in    paddle.put_along_axis:scalar
known      An index of length 1 is not broadcast against an empty axis, and the backward pass then
           crashes.
python reproducers/cac474.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.put_along_axis" name="paddle.put_along_axis:scalar" time="2.943802">
      <system-out>750 cases checked

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 4ed895 (known)
when       reduce=mul, a zero factor
data [2.]   indices [0]   updates [0.]   cotangent [1.]
d/updates  expected [2.]   got [nan]
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_reduce
agree with the spec: torch.scatter_reduce
known      The gradient of a product divides by each factor, so a zero factor gives NaN.
           https://github.com/PaddlePaddle/Paddle/issues/79717
python reproducers/4ed895.py

paddle 3.3.1 · paddle.put_along_axis · gradient crashes · 6628f2 (known)
when       a negative index
data [2.]   indices [-1]   updates [3.]   cotangent [1.]
note       the process died: Aborted
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
known      The forward pass wraps a negative index, and the backward pass uses it as it is: a wrong
           gradient, or corrupt memory.
python reproducers/6628f2.py

paddle 3.3.1 · paddle.put_along_axis · wrong value · b930ec (known)
when       more indices than the axis is long, indices that broadcast
data [[2.], [3.]]   indices [[0, 0]]   updates [4.]
with       axis=1, index_fit=broadcast, updates_fit=broadcast
result     expected [[4.], [4.]]   got [[4.], [3.]]
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar
agree with the spec: numpy.put_along_axis
known      If there are more indices than the indexed axis is long, the indices are not broadcast at
           all.
python reproducers/b930ec.py

paddle 3.3.1 · paddle.Tensor.put_along_axis_ · gradient crashes · cac474 (known)
when       an index at the start of the axis, an empty operand
data &lt;empty, shape (0, 1)&gt;   indices [[0]]   updates [2.]   cotangent &lt;empty, shape (0, 1)&gt;
with       axis=1, index_fit=broadcast, updates_fit=broadcast
note       the process died: Segmentation fault
also in    paddle.put_along_axis:scalar
known      An index of length 1 is not broadcast against an empty axis, and the backward pass then
           crashes.
python reproducers/cac474.py

paddle 3.3.1 · paddle.put_along_axis:scalar · wrong value · cf7817 (known)
when       dtype=float64, a value that a narrower dtype cannot hold
data [2.]   indices [0]   updates 1.346489731878707
with       updates_fit=broadcast, float64 data
result     expected [1.346489731878707]   got [1.3464897871017456]
agree with the spec: numpy.put_along_axis
known      A scalar value passes through float32 on its way into float64 data.
python reproducers/cf7817.py

paddle 3.3.1 · paddle.put_along_axis:scalar · rejects valid input · df7d92 (known)
when       index_fit=broadcast, dtype=float64 or int32 or uint8
data [2.]   indices [0]   updates 3.
with       updates_fit=broadcast, float64 data
result     expected [3.]
error      ValueError: (InvalidArgument) The type of data we are trying to retrieve (float64) does
           not match the type of data (float32) currently contained in the container. [Hint:
           Expected dtype() == phi::CppTypeToDataType&lt;T&gt;::Type(), but received dt...
agree with the spec: numpy.put_along_axis
known      With broadcast=True a scalar value becomes a float32 or int64 tensor, whatever the dtype
           of the data, and is then refused.
python reproducers/df7d92.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.put_along_axis" name="paddle.scatter_add" time="1.168629">
      <system-out>750 cases checked

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 04b192 (known)
when       updates larger than the indices
data [2.]   indices [0]   updates [3., 4.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [1., 0.]   got [1.]
note       expected shape (2,), got (1,)
also in    paddle.Tensor.put_along_axis_, paddle.scatter_add, paddle.scatter_reduce
known      The gradient of values that are larger than the indices has the shape of the indices.
python reproducers/04b192.py

paddle 3.3.1 · paddle.put_along_axis · gradient crashes · 6628f2 (known)
when       a negative index
data [2.]   indices [-1]   updates [3.]   cotangent [1.]
note       the process died: Aborted
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
known      The forward pass wraps a negative index, and the backward pass uses it as it is: a wrong
           gradient, or corrupt memory.
python reproducers/6628f2.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.put_along_axis" name="paddle.scatter_reduce" time="1.734541">
      <system-out>750 cases checked

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 04b192 (known)
when       updates larger than the indices
data [2.]   indices [0]   updates [3., 4.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [1., 0.]   got [1.]
note       expected shape (2,), got (1,)
also in    paddle.Tensor.put_along_axis_, paddle.scatter_add, paddle.scatter_reduce
known      The gradient of values that are larger than the indices has the shape of the indices.
python reproducers/04b192.py

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 4ed895 (known)
when       reduce=mul, a zero factor
data [2.]   indices [0]   updates [0.]   cotangent [1.]
d/updates  expected [2.]   got [nan]
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_reduce
agree with the spec: torch.scatter_reduce
known      The gradient of a product divides by each factor, so a zero factor gives NaN.
           https://github.com/PaddlePaddle/Paddle/issues/79717
python reproducers/4ed895.py

paddle 3.3.1 · paddle.put_along_axis · gradient crashes · 6628f2 (known)
when       a negative index
data [2.]   indices [-1]   updates [3.]   cotangent [1.]
note       the process died: Aborted
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
known      The forward pass wraps a negative index, and the backward pass uses it as it is: a wrong
           gradient, or corrupt memory.
python reproducers/6628f2.py

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · be2d0d (known)
when       reduce=max or min, a tie with an excluded element
data [2.]   indices [0]   updates [2.]   cotangent [1.]
with       reduce=max, include_self=False
d/updates  expected [1.]   got [0.5]
also in    paddle.Tensor.put_along_axis_, paddle.scatter_reduce
known      With include_self=False, an excluded element that equals the result still takes a share
           of the gradient.
python reproducers/be2d0d.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter" name="paddle.scatter" time="1.479034">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.scatter · wrong gradient · 9a2dca (known)
when       updates larger than the indices
data [2.]   indices [0]   updates [3., 4.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [1., 0.]   got [1., -107374180.]
also in    paddle.scatter_
known      The docs allow more updates than indices, but the gradient of the surplus is
           uninitialised memory.
python reproducers/9a2dca.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter" name="paddle.scatter_" time="0.644639">
      <system-out>500 cases checked

paddle 3.3.1 · paddle.scatter · wrong gradient · 9a2dca (known)
when       updates larger than the indices
data [2.]   indices [0]   updates [3., 4.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [1., 0.]   got [1., -107374180.]
also in    paddle.scatter_
known      The docs allow more updates than indices, but the gradient of the surplus is
           uninitialised memory.
python reproducers/9a2dca.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter" name="paddle.index_add" time="1.768199">
      <system-out>2,000 cases checked</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter" name="paddle.index_add_" time="0.562330">
      <system-out>500 cases checked

paddle 3.3.1 · paddle.index_add_ · gradient raises · 5d6139 (known)
when       empty data, a gradient for the updates alone
data []   indices []   updates []   cotangent []
with       reduce=add
error      ValueError: (InvalidArgument) Required tensor shall not be nullptr, but received nullptr.
           [Hint: tensor should not be null.] (at /paddle/paddle/phi/core/device_context.cc:147)
agree with the spec: torch.index_add, torch.put
known      On empty data the backward pass fills the gradient of the data, even if none was asked
           for, and fails on a null tensor.
python reproducers/5d6139.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter" name="paddle.index_fill" time="1.611813">
      <system-out>2,000 cases checked</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter" name="paddle.index_fill_" time="0.552714">
      <system-out>500 cases checked</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter_nd" name="paddle.scatter_nd_add" time="1.572687">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.scatter_nd_add · wrong shape · 73beca (known)
when       an empty operand
data [2.]   indices &lt;empty, shape (0, 1)&gt;   updates []
with       reduce=add
result     expected [2.]   got []
note       expected shape (1,), got (0,)
also in    paddle.scatter_nd
agree with the spec: numpy.ufunc.at, tf.tensor_scatter_nd_add, torch.index_put
known      With nothing to write it adds the updates to the data elementwise: an error, or an empty
           result.
python reproducers/73beca.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter_nd" name="paddle.scatter_nd" time="0.723860">
      <system-out>500 cases checked

paddle 3.3.1 · paddle.scatter_nd_add · wrong shape · 73beca (known)
when       an empty operand
data [2.]   indices &lt;empty, shape (0, 1)&gt;   updates []
with       reduce=add
result     expected [2.]   got []
note       expected shape (1,), got (0,)
also in    paddle.scatter_nd
agree with the spec: numpy.ufunc.at, tf.tensor_scatter_nd_add, torch.index_put
known      With nothing to write it adds the updates to the data elementwise: an error, or an empty
           result.
python reproducers/73beca.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter_nd" name="paddle.index_put" time="1.584014">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.index_put · gradient raises · 91ed0b (known)
when       empty data, a gradient for the updates alone
data []   indices &lt;empty, shape (0, 1)&gt;   updates []   cotangent []
error      ValueError: (InvalidArgument) Required tensor shall not be nullptr, but received nullptr.
           [Hint: tensor should not be null.] (at /paddle/paddle/phi/core/device_context.cc:147)
agree with the spec: torch.index_put
known      On empty data the backward pass fills the gradient of the data, even if none was asked
           for, and fails on a null tensor.
python reproducers/91ed0b.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter_nd" name="paddle.index_put_" time="0.614032">
      <system-out>500 cases checked</system-out>
    </testcase>
  </testsuite>
  <testsuite name="mxnet 1.9.1" tests="9" failures="0" errors="0" skipped="2" time="7.451">
    <properties>
      <property name="seed" value="0" />
    </properties>
    <testcase classname="mxnet.cpu.eager.take" name="mxnet.nd.take" time="1.256095">
      <system-out>1,200 cases checked

mxnet 1.9.1 · mxnet.nd.take · wrong gradient · 27d584 (known)
when       mode=clip or wrap, an index beyond 32 bits
data [2., 3.]   indices [2147483648]   cotangent [1.]
with       mode=clip
d/data     expected [0., 1.]   got [1., 0.]
also in    mxnet.np.take
agree with the spec: paddle.take, tf.experimental.numpy.take
known      The backward pass cuts an int64 index to 32 bits before it clips or wraps it.
python reproducers/27d584.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.take" name="mxnet.nd.take:out" time="0.487863">
      <system-out>300 cases checked

mxnet 1.9.1 · mxnet.nd.take:out · rejects valid input · 74fb15 (known)
when       mode=raise, index_dtype=int8, an operand or an axis of 128 or more elements
data [1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (129,)&gt;   indices [0]
with       int8 indices
result     expected [1.]
error      MXNetError: Traceback (most recent call last): File
           "../src/operator/tensor/indexing_op.cc", line 357 MXNetError: Check failed: is_valid:
           take operator contains indices out of bound
agree with the spec: numpy.ndarray.__getitem__:axis, numpy.take
known      The bounds check casts the length of the axis to the dtype of the index, and so refuses
           valid 8-bit indices.
python reproducers/74fb15.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.take" name="mxnet.np.take" time="0.762223">
      <system-out>300 cases checked

mxnet 1.9.1 · mxnet.nd.take · wrong gradient · 27d584 (known)
when       mode=clip or wrap, an index beyond 32 bits
data [2., 3.]   indices [2147483648]   cotangent [1.]
with       mode=clip
d/data     expected [0., 1.]   got [1., 0.]
also in    mxnet.np.take
agree with the spec: paddle.take, tf.experimental.numpy.take
known      The backward pass cuts an int64 index to 32 bits before it clips or wraps it.
python reproducers/27d584.py

mxnet 1.9.1 · mxnet.np.take · wrong gradient · 1f0dd7 (known)
when       axis=None, an empty operand
data [2.]   indices []   cotangent []
with       axis=None
d/data     expected [0.]   got [-107374180.]
agree with the spec: paddle.gather, paddle.index_select, paddle.take, tf.experimental.numpy.take,
           tf.gather, torch.index_select, torch.take
known      With axis=None and nothing to take, the backward pass returns early and the gradient is
           uninitialised memory.
python reproducers/1f0dd7.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.take_along_axis" name="mxnet.nd.pick" time="1.023008">
      <system-out>1,200 cases checked

mxnet 1.9.1 · mxnet.nd.pick · wrong value · 395e72 (known)
when       an index beyond 32 bits
data [2., 3.]   indices [2147483648]
with       mode=clip
result     expected [3.]   got [2.]
known      An int64 index is cut to 32 bits before it is clipped or wrapped.
python reproducers/395e72.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.gather_nd" name="mxnet.nd.gather_nd" time="1.305384">
      <system-out>1,200 cases checked

mxnet 1.9.1 · mxnet.nd.gather_nd · wrong gradient · 1b7b43 (known)
when       a negative index
data [2.]   indices [[-1]]   cotangent [1.]
with       index_axis=0
d/data     expected [1.]   got [0.]
known      The forward pass wraps a negative index, and the backward pass uses it as it is: a wrong
           gradient, or corrupt memory.
python reproducers/1b7b43.py

mxnet 1.9.1 · mxnet.nd.gather_nd · rejects valid input · 524038 (known)
when       empty data
data []   indices &lt;empty, shape (1, 0)&gt;
with       index_axis=0
result     expected []
error      IndexError: Traceback (most recent call last): File
           "../src/operator/tensor/indexing_op.cc", line 454 IndexError: index 0 is out of bounds
           for axis 0 with size 0
agree with the spec: numpy.ndarray.__getitem__, paddle.gather_nd, torch.Tensor.__getitem__
known      Its bounds check looks at an index 0 that is not there when the indices are empty.
python reproducers/524038.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.scatter_nd" name="mxnet.nd.scatter_nd" time="1.236913">
      <system-out>1,200 cases checked

mxnet 1.9.1 · mxnet.nd.scatter_nd · gradient raises · 2d84a9 (known)
when       empty data
data []   indices &lt;empty, shape (1, 0)&gt;   updates []   cotangent []
with       index_axis=0
error      IndexError: Traceback (most recent call last): File
           "../src/operator/tensor/indexing_op.cc", line 454 IndexError: index 0 is out of bounds
           for axis 0 with size 0
agree with the spec: torch.index_put
known      Its gradient is a gather_nd, whose bounds check looks at an index 0 that is not there
           when the indices are empty.
python reproducers/2d84a9.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.scatter" name="mxnet.nd.contrib.index_copy" time="1.379417">
      <system-out>1,200 cases checked

mxnet 1.9.1 · mxnet.nd.contrib.index_copy · crash · 35b4da (known)
when       an empty operand
data [2.]   indices []   updates []
note       the process died: Floating point exception
agree with the spec: numpy.ndarray.__setitem__:axis, numpy.put, paddle.scatter, torch.index_copy,
           torch.put
known      With nothing to copy it divides by zero, and the process dies.
python reproducers/35b4da.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.scatter_nd" name="mxnet.npx.index_add" time="0.000030">
      <skipped message="needs mxnet&gt;=2" />
      <system-out>0 cases checked</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.scatter_nd" name="mxnet.npx.index_update" time="0.000023">
      <skipped message="needs mxnet&gt;=2" />
      <system-out>0 cases checked</system-out>
    </testcase>
  </testsuite>
</testsuites>
