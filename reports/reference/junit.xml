<?xml version="1.0" encoding="utf-8"?>
<testsuites name="xcheck" tests="147" failures="0" errors="0" skipped="4" time="571.111">
  <testsuite name="numpy 2.6.0" tests="16" failures="0" errors="0" skipped="0" time="41.788">
    <properties>
      <property name="seed" value="0" />
    </properties>
    <testcase classname="numpy.cpu.eager.take" name="numpy.take" time="6.779994">
      <system-out>2,400 cases checked

numpy 2.6.0 · numpy.take · hang · 426671 (known)
when       mode=wrap, an index of 2^30 or more
data [2.]   indices [-4611686018427387904]
result     expected [2.]
note       still running after 1.6 s of CPU time
also in    numpy.put, numpy.put:scalar, numpy.take:out
known      Wrapping subtracts the length in a loop, so the time grows with the index and a huge one
           never returns. Seen in 2.4.6, 2.6.0.
python reproducers/426671.py</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.take" name="numpy.take:out" time="6.064415">
      <system-out>600 cases checked

numpy 2.6.0 · numpy.take · hang · 426671 (known)
when       mode=wrap, an index of 2^30 or more
data [2.]   indices [-4611686018427387904]
result     expected [2.]
note       still running after 1.6 s of CPU time
also in    numpy.put, numpy.put:scalar, numpy.take:out
known      Wrapping subtracts the length in a loop, so the time grows with the index and a huge one
           never returns. Seen in 2.4.6, 2.6.0.
python reproducers/426671.py</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.take" name="numpy.ndarray.__getitem__:axis" time="0.835777">
      <system-out>2,400 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.take_along_axis" name="numpy.take_along_axis" time="0.978471">
      <system-out>2,400 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.gather_nd" name="numpy.ndarray.__getitem__" time="0.889531">
      <system-out>2,400 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.scatter" name="numpy.put" time="6.578211">
      <system-out>2,400 cases checked

numpy 2.6.0 · numpy.take · hang · 426671 (known)
when       mode=wrap, an index of 2^30 or more
data [2.]   indices [-4611686018427387904]
result     expected [2.]
note       still running after 1.6 s of CPU time
also in    numpy.put, numpy.put:scalar, numpy.take:out
known      Wrapping subtracts the length in a loop, so the time grows with the index and a huge one
           never returns. Seen in 2.4.6, 2.6.0.
python reproducers/426671.py</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.scatter" name="numpy.put:scalar" time="7.448251">
      <system-out>600 cases checked

numpy 2.6.0 · numpy.take · hang · 426671 (known)
when       mode=wrap, an index of 2^30 or more
data [2.]   indices [-4611686018427387904]
result     expected [2.]
note       still running after 1.6 s of CPU time
also in    numpy.put, numpy.put:scalar, numpy.take:out
known      Wrapping subtracts the length in a loop, so the time grows with the index and a huge one
           never returns. Seen in 2.4.6, 2.6.0.
python reproducers/426671.py</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.scatter" name="numpy.ndarray.__setitem__:axis" time="1.106293">
      <system-out>2,400 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.put_along_axis" name="numpy.put_along_axis" time="1.122818">
      <system-out>2,400 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.scatter_nd" name="numpy.ndarray.__setitem__" time="1.153376">
      <system-out>2,400 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.scatter_nd" name="numpy.ufunc.at" time="2.052534">
      <system-out>4,800 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.scatter" name="numpy.ufunc.at:axis" time="0.801090">
      <system-out>1,200 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.subscript" name="numpy.ndarray.__getitem__:key" time="2.065139">
      <system-out>2,400 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.subscript" name="numpy.ndarray.__setitem__:key" time="2.657538">
      <system-out>2,400 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.boolean_mask" name="numpy.compress" time="0.469508">
      <system-out>600 cases checked</system-out>
    </testcase>
    <testcase classname="numpy.cpu.eager.program" name="numpy.program" time="0.785541">
      <system-out>1,200 cases checked</system-out>
    </testcase>
  </testsuite>
  <testsuite name="torch 2.16.0+cu132" tests="49" failures="0" errors="0" skipped="0" time="126.267">
    <properties>
      <property name="seed" value="0" />
    </properties>
    <testcase classname="torch.cpu.eager.take" name="torch.index_select" time="1.428237">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.take" name="torch.index_select:out" time="0.680947">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.take" name="torch.take" time="1.535994">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.take" name="torch.take:out" time="0.748397">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.take_along_axis" name="torch.gather" time="4.159883">
      <system-out>3,000 cases checked

torch 2.16.0+cu132 · torch.scatter_reduce · wrong value · e8a046 (known)
when       dtype=float32 or float64 or float16 or bfloat16, an index at the end of the axis, axes
           after the indexed one, indices smaller than the data off the axis, an operand or an axis
           of 9 or more elements, indices with stride 0
data [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
indices [[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]]
updates [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1.]]
with       index_fit=corner, reduce=add, indices expanded
result     expected [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
           got [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
wrong at   [0, 17] is 2. for 1.; [1, 16] is 1. for 2.
also in    torch.Tensor.scatter_add_, torch.Tensor.scatter_reduce_, torch.gather,
           torch.scatter_add:out, torch.scatter_reduce:out
known      The fast path for an expanded index assumes that all operands have rows of the same
           length. Seen in 2.13.0, 2.16.0.
python reproducers/e8a046.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.take_along_axis" name="torch.gather:out" time="0.814766">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.take_along_axis" name="torch.take_along_dim" time="2.269527">
      <system-out>3,000 cases checked

torch 2.16.0+cu132 · torch.take_along_dim · accepts invalid input · 8550f5 (known)
when       an out-of-bounds index
data [2.]   indices [2]
result     expected an error   got [2.]
note       no error was raised
also in    torch.take_along_dim:out
known      Its docs refer to NumPy, which raises for an index outside the axis, but it takes the
           index modulo the length. Seen in 2.11.0, 2.13.0, 2.16.0.
           https://github.com/pytorch/pytorch/issues/196106
python reproducers/8550f5.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.take_along_axis" name="torch.take_along_dim:out" time="0.964670">
      <system-out>750 cases checked

torch 2.16.0+cu132 · torch.take_along_dim · accepts invalid input · 8550f5 (known)
when       an out-of-bounds index
data [2.]   indices [2]
result     expected an error   got [2.]
note       no error was raised
also in    torch.take_along_dim:out
known      Its docs refer to NumPy, which raises for an index outside the axis, but it takes the
           index modulo the length. Seen in 2.11.0, 2.13.0, 2.16.0.
           https://github.com/pytorch/pytorch/issues/196106
python reproducers/8550f5.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.gather_nd" name="torch.Tensor.__getitem__" time="1.925509">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.scatter" time="3.107293">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.Tensor.scatter_" time="1.367619">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.scatter:out" time="0.887645">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.scatter:scalar" time="1.117190">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.scatter_add" time="3.069550">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.Tensor.scatter_add_" time="2.186750">
      <system-out>750 cases checked

torch 2.16.0+cu132 · torch.scatter_reduce · wrong value · e8a046 (known)
when       dtype=float32 or float64 or float16 or bfloat16, an index at the end of the axis, axes
           after the indexed one, indices smaller than the data off the axis, an operand or an axis
           of 9 or more elements, indices with stride 0
data [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
indices [[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]]
updates [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1.]]
with       index_fit=corner, reduce=add, indices expanded
result     expected [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
           got [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
wrong at   [0, 17] is 2. for 1.; [1, 16] is 1. for 2.
also in    torch.Tensor.scatter_add_, torch.Tensor.scatter_reduce_, torch.gather,
           torch.scatter_add:out, torch.scatter_reduce:out
known      The fast path for an expanded index assumes that all operands have rows of the same
           length. Seen in 2.13.0, 2.16.0.
python reproducers/e8a046.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.scatter_add:out" time="3.452014">
      <system-out>750 cases checked

torch 2.16.0+cu132 · torch.scatter_reduce · wrong value · e8a046 (known)
when       dtype=float32 or float64 or float16 or bfloat16, an index at the end of the axis, axes
           after the indexed one, indices smaller than the data off the axis, an operand or an axis
           of 9 or more elements, indices with stride 0
data [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
indices [[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]]
updates [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1.]]
with       index_fit=corner, reduce=add, indices expanded
result     expected [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
           got [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
wrong at   [0, 17] is 2. for 1.; [1, 16] is 1. for 2.
also in    torch.Tensor.scatter_add_, torch.Tensor.scatter_reduce_, torch.gather,
           torch.scatter_add:out, torch.scatter_reduce:out
known      The fast path for an expanded index assumes that all operands have rows of the same
           length. Seen in 2.13.0, 2.16.0.
python reproducers/e8a046.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.scatter_reduce" time="11.028445">
      <system-out>6,000 cases checked

torch 2.16.0+cu132 · torch.scatter_reduce · wrong gradient · d0a782 (known)
when       reduce=max or min, a tie with an excluded element
data [0.]   indices [0]   updates [0.]   cotangent [1.]
with       reduce=max, include_self=False
d/updates  expected [1.]   got [0.5]
also in    torch.Tensor.index_reduce_, torch.Tensor.scatter_reduce_, torch.index_reduce
known      With include_self=False, an excluded element that equals the result still takes a share
           of the gradient. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/d0a782.py

torch 2.16.0+cu132 · torch.scatter_reduce · wrong forward-mode derivative · faa6fd (known)
when       reduce=mul
data [2.]   indices [0]   updates [3.]
tangent    expected [13.]   got [0.]
known      The forward-mode derivative of prod is not implemented, and comes back as zero with no
           error. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/faa6fd.py

torch 2.16.0+cu132 · torch.scatter_reduce · wrong value · 7cb57a (known)
when       reduce=mean, dtype=complex64 or complex128, an infinity
data [-inf+237.25j, 1+1j]   indices [1]   updates [2+2j]
with       complex64 data
result     expected [-inf+237.25j, 1.5+1.5j]   got [-inf+nanj, 1.5+1.5j]
also in    torch.Tensor.scatter_reduce_, torch.index_reduce, torch.scatter_reduce:out
known      A complex mean divides every element by its count, so inf+1j becomes inf+nanj even where
           no index points. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/7cb57a.py

torch 2.16.0+cu132 · torch.scatter_reduce · wrong second-order derivative · f6169e (known)
when       reduce=mul, include_self=False, a NaN
data [nan]   indices [0]   updates [2.]   cotangent [1.]
tangent    expected [5.]   got [nan]
also in    torch.Tensor.scatter_reduce_
known      An excluded NaN or infinity in the input leaks into the double backward of prod. Seen in
           2.11.0, 2.13.0, 2.16.0.
python reproducers/f6169e.py

torch 2.16.0+cu132 · torch.scatter_reduce · wrong value · e8a046 (known)
when       dtype=float32 or float64 or float16 or bfloat16, an index at the end of the axis, axes
           after the indexed one, indices smaller than the data off the axis, an operand or an axis
           of 9 or more elements, indices with stride 0
data [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
indices [[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]]
updates [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1.]]
with       index_fit=corner, reduce=add, indices expanded
result     expected [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
           got [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
wrong at   [0, 17] is 2. for 1.; [1, 16] is 1. for 2.
also in    torch.Tensor.scatter_add_, torch.Tensor.scatter_reduce_, torch.gather,
           torch.scatter_add:out, torch.scatter_reduce:out
known      The fast path for an expanded index assumes that all operands have rows of the same
           length. Seen in 2.13.0, 2.16.0.
python reproducers/e8a046.py

torch 2.16.0+cu132 · torch.scatter_reduce · wrong gradient · 712abc (known)
when       reduce=mul, updates larger than the indices
data [2.]   indices [0]   updates [3., 4.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [2., 0.]   got [2., 1.5]
also in    torch.Tensor.scatter_reduce_
known      Backward is documented as unsupported for a src larger than the index, but prod returns a
           wrong gradient and no error. Seen in 2.11.0, 2.13.0, 2.16.0.
           https://github.com/pytorch/pytorch/issues/188843
python reproducers/712abc.py

torch 2.16.0+cu132 · torch.scatter_reduce · wrong gradient · f261fc (known)
when       reduce=max, updates larger than the indices
data [2.]   indices [0]   updates [3., 3.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [1., 0.]   got [1., 1.]
known      For a src larger than the index, amax and amin give the gradient to unused elements that
           equal the result, and no error. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/f261fc.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.Tensor.scatter_reduce_" time="7.876953">
      <system-out>1,500 cases checked

torch 2.16.0+cu132 · torch.scatter_reduce · wrong gradient · d0a782 (known)
when       reduce=max or min, a tie with an excluded element
data [0.]   indices [0]   updates [0.]   cotangent [1.]
with       reduce=max, include_self=False
d/updates  expected [1.]   got [0.5]
also in    torch.Tensor.index_reduce_, torch.Tensor.scatter_reduce_, torch.index_reduce
known      With include_self=False, an excluded element that equals the result still takes a share
           of the gradient. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/d0a782.py

torch 2.16.0+cu132 · torch.Tensor.scatter_reduce_ · wrong gradient · 49f212 (known)
when       reduce=mul, dtype=complex64 or complex128
data [1+1j]   indices [0]   updates [2+2j]   cotangent [1+0j]
with       complex64 data
d/data     expected [2-2j]   got [2+2j]
known      The complex gradient of prod is not conjugated. The in-place overloads return it
           silently, where the others refuse. Seen in 2.13.0, 2.16.0.
python reproducers/49f212.py

torch 2.16.0+cu132 · torch.scatter_reduce · wrong value · 7cb57a (known)
when       reduce=mean, dtype=complex64 or complex128, an infinity
data [-inf+237.25j, 1+1j]   indices [1]   updates [2+2j]
with       complex64 data
result     expected [-inf+237.25j, 1.5+1.5j]   got [-inf+nanj, 1.5+1.5j]
also in    torch.Tensor.scatter_reduce_, torch.index_reduce, torch.scatter_reduce:out
known      A complex mean divides every element by its count, so inf+1j becomes inf+nanj even where
           no index points. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/7cb57a.py

torch 2.16.0+cu132 · torch.scatter_reduce · wrong second-order derivative · f6169e (known)
when       reduce=mul, include_self=False, a NaN
data [nan]   indices [0]   updates [2.]   cotangent [1.]
tangent    expected [5.]   got [nan]
also in    torch.Tensor.scatter_reduce_
known      An excluded NaN or infinity in the input leaks into the double backward of prod. Seen in
           2.11.0, 2.13.0, 2.16.0.
python reproducers/f6169e.py

torch 2.16.0+cu132 · torch.scatter_reduce · wrong value · e8a046 (known)
when       dtype=float32 or float64 or float16 or bfloat16, an index at the end of the axis, axes
           after the indexed one, indices smaller than the data off the axis, an operand or an axis
           of 9 or more elements, indices with stride 0
data [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
indices [[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]]
updates [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1.]]
with       index_fit=corner, reduce=add, indices expanded
result     expected [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
           got [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
wrong at   [0, 17] is 2. for 1.; [1, 16] is 1. for 2.
also in    torch.Tensor.scatter_add_, torch.Tensor.scatter_reduce_, torch.gather,
           torch.scatter_add:out, torch.scatter_reduce:out
known      The fast path for an expanded index assumes that all operands have rows of the same
           length. Seen in 2.13.0, 2.16.0.
python reproducers/e8a046.py

torch 2.16.0+cu132 · torch.scatter_reduce · wrong gradient · 712abc (known)
when       reduce=mul, updates larger than the indices
data [2.]   indices [0]   updates [3., 4.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [2., 0.]   got [2., 1.5]
also in    torch.Tensor.scatter_reduce_
known      Backward is documented as unsupported for a src larger than the index, but prod returns a
           wrong gradient and no error. Seen in 2.11.0, 2.13.0, 2.16.0.
           https://github.com/pytorch/pytorch/issues/188843
python reproducers/712abc.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.put_along_axis" name="torch.scatter_reduce:out" time="3.194544">
      <system-out>1,500 cases checked

torch 2.16.0+cu132 · torch.scatter_reduce · wrong value · 7cb57a (known)
when       reduce=mean, dtype=complex64 or complex128, an infinity
data [-inf+237.25j, 1+1j]   indices [1]   updates [2+2j]
with       complex64 data
result     expected [-inf+237.25j, 1.5+1.5j]   got [-inf+nanj, 1.5+1.5j]
also in    torch.Tensor.scatter_reduce_, torch.index_reduce, torch.scatter_reduce:out
known      A complex mean divides every element by its count, so inf+1j becomes inf+nanj even where
           no index points. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/7cb57a.py

torch 2.16.0+cu132 · torch.scatter_reduce · wrong value · e8a046 (known)
when       dtype=float32 or float64 or float16 or bfloat16, an index at the end of the axis, axes
           after the indexed one, indices smaller than the data off the axis, an operand or an axis
           of 9 or more elements, indices with stride 0
data [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
indices [[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]]
updates [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1.]]
with       index_fit=corner, reduce=add, indices expanded
result     expected [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
           got [[1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2, 18)&gt;
wrong at   [0, 17] is 2. for 1.; [1, 16] is 1. for 2.
also in    torch.Tensor.scatter_add_, torch.Tensor.scatter_reduce_, torch.gather,
           torch.scatter_add:out, torch.scatter_reduce:out
known      The fast path for an expanded index assumes that all operands have rows of the same
           length. Seen in 2.13.0, 2.16.0.
python reproducers/e8a046.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter_nd" name="torch.index_put" time="2.378333">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter_nd" name="torch.Tensor.index_put_" time="1.108635">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter_nd" name="torch.Tensor.__setitem__" time="1.281813">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.put" time="1.642633">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.Tensor.put_" time="0.981607">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_add" time="2.041674">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.Tensor.index_add_" time="0.989944">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_add:alpha" time="1.054977">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_add:out" time="0.785260">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_reduce" time="6.813924">
      <system-out>3,000 cases checked

torch 2.16.0+cu132 · torch.scatter_reduce · wrong gradient · d0a782 (known)
when       reduce=max or min, a tie with an excluded element
data [0.]   indices [0]   updates [0.]   cotangent [1.]
with       reduce=max, include_self=False
d/updates  expected [1.]   got [0.5]
also in    torch.Tensor.index_reduce_, torch.Tensor.scatter_reduce_, torch.index_reduce
known      With include_self=False, an excluded element that equals the result still takes a share
           of the gradient. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/d0a782.py

torch 2.16.0+cu132 · torch.scatter_reduce · wrong value · 7cb57a (known)
when       reduce=mean, dtype=complex64 or complex128, an infinity
data [-inf+237.25j, 1+1j]   indices [1]   updates [2+2j]
with       complex64 data
result     expected [-inf+237.25j, 1.5+1.5j]   got [-inf+nanj, 1.5+1.5j]
also in    torch.Tensor.scatter_reduce_, torch.index_reduce, torch.scatter_reduce:out
known      A complex mean divides every element by its count, so inf+1j becomes inf+nanj even where
           no index points. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/7cb57a.py

torch 2.16.0+cu132 · torch.index_reduce · wrong gradient · 74fc24 (known)
when       reduce=mean, include_self=True, dtype=float16 or bfloat16, all indices equal, an index at
           the start of the axis, an operand or an axis of 2048 or more elements
data [2.]   indices [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ... &lt;shape (2052,)&gt;
updates [1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2052,)&gt;   cotangent [1.]
with       float16 data
d/data     expected [0.000487]   got [0.0004883]
also in    torch.Tensor.index_reduce_
known      The count of a mean is kept in the dtype of the data, where it stops growing at 256 or
           2048. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/74fc24.py

torch 2.16.0+cu132 · torch.index_reduce · gradient raises · e62524 (known)
when       include_self=False, index_dtype=int32
data [2.]   indices [0]   updates [3.]   cotangent [1.]
with       reduce=mul, int32 indices
gradient   expected a gradient
error      IndexError: index_fill_(): Expected dtype int64 for index.
also in    torch.Tensor.index_reduce_
known      The docs allow an int32 index, but the backward pass hands it to index_fill, which
           refuses it. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/e62524.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.Tensor.index_reduce_" time="9.024344">
      <system-out>750 cases checked

torch 2.16.0+cu132 · torch.scatter_reduce · wrong gradient · d0a782 (known)
when       reduce=max or min, a tie with an excluded element
data [0.]   indices [0]   updates [0.]   cotangent [1.]
with       reduce=max, include_self=False
d/updates  expected [1.]   got [0.5]
also in    torch.Tensor.index_reduce_, torch.Tensor.scatter_reduce_, torch.index_reduce
known      With include_self=False, an excluded element that equals the result still takes a share
           of the gradient. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/d0a782.py

torch 2.16.0+cu132 · torch.index_reduce · wrong gradient · 74fc24 (known)
when       reduce=mean, include_self=True, dtype=float16 or bfloat16, all indices equal, an index at
           the start of the axis, an operand or an axis of 2048 or more elements
data [2.]   indices [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ... &lt;shape (2052,)&gt;
updates [1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (2052,)&gt;   cotangent [1.]
with       float16 data
d/data     expected [0.000487]   got [0.0004883]
also in    torch.Tensor.index_reduce_
known      The count of a mean is kept in the dtype of the data, where it stops growing at 256 or
           2048. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/74fc24.py

torch 2.16.0+cu132 · torch.index_reduce · gradient raises · e62524 (known)
when       include_self=False, index_dtype=int32
data [2.]   indices [0]   updates [3.]   cotangent [1.]
with       reduce=mul, int32 indices
gradient   expected a gradient
error      IndexError: index_fill_(): Expected dtype int64 for index.
also in    torch.Tensor.index_reduce_
known      The docs allow an int32 index, but the backward pass hands it to index_fill, which
           refuses it. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/e62524.py

torch 2.16.0+cu132 · torch.Tensor.index_reduce_ · rejects valid input · e797f4 (known)
when       reduce=mul, dtype=float16 or bfloat16, data of rank 2 or more
data [[2.], [3.]]   indices [0, 1]   updates [[4.], [5.]]
with       float16 data
result     expected [[8.], [15.]]
error      RuntimeError: iter.ninputs() == traits::arity INTERNAL ASSERT FAILED at
           "/__w/pytorch/pytorch/aten/src/ATen/native/cpu/Loops.h":381, please report a bug to
           PyTorch.
agree with the spec: tf.Variable.scatter
known      A half-precision product of slices trips an internal assert that asks for a bug report.
           Seen in 2.13.0, 2.16.0.
python reproducers/e797f4.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_reduce:out" time="0.962025">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_copy" time="1.665450">
      <system-out>3,000 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.Tensor.index_copy_" time="0.991923">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_copy:out" time="0.787901">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_fill" time="3.292410">
      <system-out>3,000 cases checked

torch 2.16.0+cu132 · torch.index_fill · gradient raises · d911ce (known)
when       a negative index
data [2.]   indices [-1]   updates 3.   cotangent [1.]
with       updates_fit=broadcast
gradient   expected a gradient
error      IndexError: index out of range in self
also in    torch.Tensor.index_fill_
known      The forward pass wraps a negative index, and the gradient of the value then refuses it.
           Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/d911ce.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.Tensor.index_fill_" time="1.808567">
      <system-out>750 cases checked

torch 2.16.0+cu132 · torch.index_fill · gradient raises · d911ce (known)
when       a negative index
data [2.]   indices [-1]   updates 3.   cotangent [1.]
with       updates_fit=broadcast
gradient   expected a gradient
error      IndexError: index out of range in self
also in    torch.Tensor.index_fill_
known      The forward pass wraps a negative index, and the gradient of the value then refuses it.
           Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/d911ce.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.scatter" name="torch.index_fill:scalar" time="1.372483">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.subscript" name="torch.Tensor.__getitem__:key" time="5.910109">
      <system-out>3,000 cases checked

torch 2.16.0+cu132 · torch.Tensor.__getitem__:key · wrong shape · f22024 (known)
when       arrays that only an integer or an empty ... moves to the front
data [[[2., 3.]]]   i [1, 0]
with       data[0, :, i]
result     expected [[3.], [2.]]   got [[3., 2.]]
note       expected shape (2, 1), got (1, 2)
also in    torch.Tensor.__setitem__:key
agree with the spec: mxnet.nd.NDArray.__getitem__, mxnet.np.ndarray.__getitem__,
           numpy.ndarray.__getitem__:key
known      Integers are applied before the arrays of a key, and an empty ... does not part them, so
           the axes come in another order than in NumPy. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/f22024.py

torch 2.16.0+cu132 · torch.Tensor.__getitem__:key · wrong shape · 70572c (known)
when       indices that span 2 or more axes of their own, a key of one item, a Python list in the
           key
data [2.]
with       data[[[0]]]
result     expected [[2.]]   got [2.]
note       expected shape (1, 1), got (1,)
also in    torch.Tensor.__setitem__:key
agree with the spec: mxnet.nd.NDArray.__getitem__, mxnet.np.ndarray.__getitem__,
           numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__
known      A nested list as the whole key is read as a tuple of lists, which torch itself calls
           deprecated. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/70572c.py

torch 2.16.0+cu132 · torch.Tensor.__getitem__:key · rejects valid input · ad25a1 (known)
when       index_dtype=int64, ... in the key, a Python list in the key, a mask of rank 2 or more
data [[2.]]
with       data[..., [[True]]]
result     expected [2.]
error      IndexError: Dimension out of range (expected to be in range of [-2, 1], but got 2)
also in    torch.Tensor.__setitem__:key
agree with the spec: numpy.ndarray.__getitem__:key
known      A nested list of booleans counts as one axis when the other items of the key are placed.
           Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/ad25a1.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.subscript" name="torch.Tensor.__setitem__:key" time="8.658706">
      <system-out>3,000 cases checked

torch 2.16.0+cu132 · torch.Tensor.__getitem__:key · wrong shape · f22024 (known)
when       arrays that only an integer or an empty ... moves to the front
data [[[2., 3.]]]   i [1, 0]
with       data[0, :, i]
result     expected [[3.], [2.]]   got [[3., 2.]]
note       expected shape (2, 1), got (1, 2)
also in    torch.Tensor.__setitem__:key
agree with the spec: mxnet.nd.NDArray.__getitem__, mxnet.np.ndarray.__getitem__,
           numpy.ndarray.__getitem__:key
known      Integers are applied before the arrays of a key, and an empty ... does not part them, so
           the axes come in another order than in NumPy. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/f22024.py

torch 2.16.0+cu132 · torch.Tensor.__getitem__:key · wrong shape · 70572c (known)
when       indices that span 2 or more axes of their own, a key of one item, a Python list in the
           key
data [2.]
with       data[[[0]]]
result     expected [[2.]]   got [2.]
note       expected shape (1, 1), got (1,)
also in    torch.Tensor.__setitem__:key
agree with the spec: mxnet.nd.NDArray.__getitem__, mxnet.np.ndarray.__getitem__,
           numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__
known      A nested list as the whole key is read as a tuple of lists, which torch itself calls
           deprecated. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/70572c.py

torch 2.16.0+cu132 · torch.Tensor.__getitem__:key · rejects valid input · ad25a1 (known)
when       index_dtype=int64, ... in the key, a Python list in the key, a mask of rank 2 or more
data [[2.]]
with       data[..., [[True]]]
result     expected [2.]
error      IndexError: Dimension out of range (expected to be in range of [-2, 1], but got 2)
also in    torch.Tensor.__setitem__:key
agree with the spec: numpy.ndarray.__getitem__:key
known      A nested list of booleans counts as one axis when the other items of the key are placed.
           Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/ad25a1.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.masked_select" name="torch.masked_select" time="0.934741">
      <system-out>750 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.masked_fill" name="torch.masked_fill" time="1.618406">
      <system-out>900 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.masked_fill" name="torch.Tensor.masked_fill_" time="0.427200">
      <system-out>225 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.masked_fill" name="torch.masked_fill:scalar" time="0.556418">
      <system-out>225 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.masked_scatter" name="torch.masked_scatter" time="1.153011">
      <system-out>900 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.masked_scatter" name="torch.Tensor.masked_scatter_" time="0.399758">
      <system-out>225 cases checked</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.embedding" name="torch.nn.functional.embedding" time="1.455448">
      <system-out>900 cases checked

torch 2.16.0+cu132 · torch.nn.functional.embedding · gradient raises · e54cbc (known)
when       sparse=True, a single index or tuple with no axis of its own, a padding_idx
data [[2.], [3.]]   indices 1   cotangent [1.]
with       padding_idx=0
gradient   expected a gradient
error      IndexError: too many indices for tensor of dimension 0 (got 1)
agree with the spec: paddle.nn.functional.embedding
known      The sparse gradient of a 0-d index raises if there is a padding_idx. Seen in 2.11.0,
           2.13.0, 2.16.0.
python reproducers/e54cbc.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.embedding_bag" name="torch.nn.functional.embedding_bag" time="6.824929">
      <system-out>2,100 cases checked

torch 2.16.0+cu132 · torch.nn.functional.embedding_bag · wrong value · 53274f (known)
when       reduce=max, sparse=False, a segment or bag of two or more items, a NaN
data [[nan], [2.]]   indices [1, 0]   offsets [0, 2]
result     expected [[nan]]   got [[2.]]
known      A NaN is lost unless it comes first in its bag, although the docs equate this mode with
           torch.max. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/53274f.py

torch 2.16.0+cu132 · torch.nn.functional.embedding_bag · crash · 4e6914 (known)
when       reduce=add or max, sparse=True, boundaries=offsets, dtype=float32, boundaries that do not
           divide the items
data [[2.]]   indices [0]   offsets [0, -1000000000, 0]
with       reduce=add
result     expected a result or an error
note       the process died: Segmentation fault
known      Offsets between the first and the last are not checked, so one that is far out of range
           crashes the process. Seen in 2.13.0, 2.16.0.
python reproducers/4e6914.py

torch 2.16.0+cu132 · torch.nn.functional.embedding_bag · rejects valid input · bd5748 (known)
when       boundaries=rows, an empty operand, an empty segment or bag at the end
data [[2.]]   indices &lt;empty, shape (1, 0)&gt;
with       reduce=add
result     expected [[0.]]
error      RuntimeError: step must be nonzero
known      Bags of length 0 raise when they are given as rows. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/bd5748.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.segment_reduce" name="torch.segment_reduce" time="6.347263">
      <system-out>2,100 cases checked

torch 2.16.0+cu132 · torch.segment_reduce · wrong value · e6ec39 (known)
when       data transposed
data [[2.], [3.]]   offsets [[0, 1], [0, 1]]
with       axis=1, reduce=add, data transposed
result     expected [[2.], [3.]]   got [[2.], [inf]]
known      The kernel trusts the stride of an axis of length 1, which may be anything in a view, and
           so reads the wrong memory. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/e6ec39.py

torch 2.16.0+cu132 · torch.segment_reduce · wrong gradient · 0b08ee (known)
when       reduce=max or min, a tie
data [2., 4., 3., 3.]   cotangent [-1., -1.]   offsets [0, 2, 4]
with       reduce=max
d/data     expected [0., -1., -0.5, -0.5]   got [0., -1., -1., -1.]
note       tied elements may split their gradient in any way that adds up to -1
agree with the spec: tf.math.segment
known      Tied elements share their gradient only if it is positive. Each gets the whole of a
           negative one. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/0b08ee.py

torch 2.16.0+cu132 · torch.segment_reduce · crash · a28c9c (known)
when       boundaries=offsets, dtype=float32 or float64 or float16 or bfloat16, index_dtype=int64,
           boundaries that do not divide the items
data [2.]   offsets [-1000000000, 0]
with       reduce=max
result     expected a result or an error
note       the process died: Segmentation fault
known      Boundaries that do not fit the data are not checked, and lead outside it. Seen in 2.13.0,
           2.16.0.
python reproducers/a28c9c.py

torch 2.16.0+cu132 · torch.segment_reduce · rejects valid input · aaac42 (known)
when       boundaries=lengths, an empty operand
data &lt;empty, shape (0, 1)&gt;   lengths &lt;empty, shape (0, 1)&gt;
with       axis=1, reduce=add
result     expected &lt;empty, shape (0, 1)&gt;
error      RuntimeError: min(): Expected reduction dim to be specified for input.numel() == 0.
           Specify the reduction dim with the 'dim' argument.
known      The check of the lengths raises if there are none. Seen in 2.11.0, 2.13.0, 2.16.0.
python reproducers/aaac42.py</system-out>
    </testcase>
    <testcase classname="torch.cpu.eager.program" name="torch.program" time="1.181388">
      <system-out>1,200 cases checked</system-out>
    </testcase>
  </testsuite>
  <testsuite name="tensorflow 2.22.1" tests="24" failures="0" errors="0" skipped="0" time="132.253">
    <properties>
      <property name="seed" value="0" />
    </properties>
    <testcase classname="tensorflow.cpu.eager.take" name="tf.gather" time="2.540844">
      <system-out>600 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.take" name="tf.experimental.numpy.take" time="2.747872">
      <system-out>600 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.take_along_axis" name="tf.experimental.numpy.take_along_axis" time="8.417268">
      <system-out>600 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.gather_nd" name="tf.gather_nd" time="4.581845">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.gather_nd · gradient raises · b11f8f (known)
when       a single index or tuple with no axis of its own
data [2.]   indices [0]   cotangent 1.
gradient   expected a gradient
error      InvalidArgumentError: {{function_node
           __wrapped__ScatterNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Updates shape
           must have rank at least one. Found:[] [Op:ScatterNd] name:
agree with the spec: torch.Tensor.__getitem__
known      The forward pass takes a single index tuple, and the backward pass raises for it. Seen in
           2.22.1.   https://github.com/tensorflow/tensorflow/issues/56628
python reproducers/b11f8f.py

tensorflow 2.22.1 · tf.scatter_nd · rejects valid input · 507d4f (known)
when       an empty operand
data [0.]   indices &lt;empty, shape (1, 0)&gt;   updates [[2.]]
with       reduce=add
result     expected [2.]
error      InvalidArgumentError: {{function_node
           __wrapped__ScatterNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Indices and
           updates specified for empty output shape [Op:ScatterNd] name:
also in    tf.gather_nd, tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max,
           tf.tensor_scatter_nd_min, tf.tensor_scatter_nd_update
known      The docs allow an index depth from 0 up to the rank, but the scatters refuse 0, and with
           them the gradient of gather_nd. Seen in 2.22.1.
python reproducers/507d4f.py

tensorflow 2.22.1 · tf.gather_nd · rejects valid input · dc0e86 (known)
when       data of rank 2 or more, empty data
data &lt;empty, shape (1, 0)&gt;   indices [[0]]
result     expected &lt;empty, shape (1, 0)&gt;
error      InvalidArgumentError: {{function_node
           __wrapped__GatherNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Requested more
           than 0 entries, but params is empty. Params shape: [1,0] [Op:GatherNd] name:
agree with the spec: mxnet.nd.gather_nd, numpy.ndarray.__getitem__, paddle.gather_nd,
           torch.Tensor.__getitem__
known      It refuses empty data even where every index is valid and the result is empty. Seen in
           2.22.1.
python reproducers/dc0e86.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter_nd" name="tf.scatter_nd" time="3.962893">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.scatter_nd · rejects valid input · 507d4f (known)
when       an empty operand
data [0.]   indices &lt;empty, shape (1, 0)&gt;   updates [[2.]]
with       reduce=add
result     expected [2.]
error      InvalidArgumentError: {{function_node
           __wrapped__ScatterNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Indices and
           updates specified for empty output shape [Op:ScatterNd] name:
also in    tf.gather_nd, tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max,
           tf.tensor_scatter_nd_min, tf.tensor_scatter_nd_update
known      The docs allow an index depth from 0 up to the rank, but the scatters refuse 0, and with
           them the gradient of gather_nd. Seen in 2.22.1.
python reproducers/507d4f.py

tensorflow 2.22.1 · tf.scatter_nd · rejects valid input · 645040 (known)
when       data of rank 2 or more, empty data
data &lt;empty, shape (1, 0)&gt;   indices [[0]]   updates &lt;empty, shape (1, 0)&gt;
with       reduce=add
result     expected &lt;empty, shape (1, 0)&gt;
error      InvalidArgumentError: {{function_node
           __wrapped__ScatterNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Indices and
           updates specified for empty output shape [Op:ScatterNd] name:
also in    tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max, tf.tensor_scatter_nd_min,
           tf.tensor_scatter_nd_update
agree with the spec: numpy.ufunc.at, paddle.index_put, paddle.scatter_nd_add, torch.index_put
known      The scatters refuse empty data even where every index is valid and the updates are empty.
           So does the gradient of gather_nd. Seen in 2.22.1.
python reproducers/645040.py

tensorflow 2.22.1 · tf.scatter_nd · refuses a documented dtype · 3290b0 (known)
when       index_dtype=int16
data [0.]   indices [[0]]   updates [2.]
with       reduce=add, int16 indices
result     expected [2.]
error      NotFoundError: Could not find device for node: {{node ScatterNd}} = ScatterNd[T=DT_FLOAT,
           Tindices=DT_INT16, bad_indices_policy=""] All kernels registered for op ScatterNd:
           device='XLA_CPU_JIT'; Tindices in [DT_INT32, DT_INT16, DT_INT64]; T...
agree with the spec: numpy.ufunc.at
known      Its docs list int16 indices, for which there is no kernel. Seen in 2.22.1.
python reproducers/3290b0.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter_nd" name="tf.tensor_scatter_nd_update" time="2.876391">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.scatter_nd · rejects valid input · 507d4f (known)
when       an empty operand
data [0.]   indices &lt;empty, shape (1, 0)&gt;   updates [[2.]]
with       reduce=add
result     expected [2.]
error      InvalidArgumentError: {{function_node
           __wrapped__ScatterNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Indices and
           updates specified for empty output shape [Op:ScatterNd] name:
also in    tf.gather_nd, tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max,
           tf.tensor_scatter_nd_min, tf.tensor_scatter_nd_update
known      The docs allow an index depth from 0 up to the rank, but the scatters refuse 0, and with
           them the gradient of gather_nd. Seen in 2.22.1.
python reproducers/507d4f.py

tensorflow 2.22.1 · tf.scatter_nd · rejects valid input · 645040 (known)
when       data of rank 2 or more, empty data
data &lt;empty, shape (1, 0)&gt;   indices [[0]]   updates &lt;empty, shape (1, 0)&gt;
with       reduce=add
result     expected &lt;empty, shape (1, 0)&gt;
error      InvalidArgumentError: {{function_node
           __wrapped__ScatterNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Indices and
           updates specified for empty output shape [Op:ScatterNd] name:
also in    tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max, tf.tensor_scatter_nd_min,
           tf.tensor_scatter_nd_update
agree with the spec: numpy.ufunc.at, paddle.index_put, paddle.scatter_nd_add, torch.index_put
known      The scatters refuse empty data even where every index is valid and the updates are empty.
           So does the gradient of gather_nd. Seen in 2.22.1.
python reproducers/645040.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter_nd" name="tf.tensor_scatter_nd_add" time="3.507906">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.scatter_nd · rejects valid input · 507d4f (known)
when       an empty operand
data [0.]   indices &lt;empty, shape (1, 0)&gt;   updates [[2.]]
with       reduce=add
result     expected [2.]
error      InvalidArgumentError: {{function_node
           __wrapped__ScatterNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Indices and
           updates specified for empty output shape [Op:ScatterNd] name:
also in    tf.gather_nd, tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max,
           tf.tensor_scatter_nd_min, tf.tensor_scatter_nd_update
known      The docs allow an index depth from 0 up to the rank, but the scatters refuse 0, and with
           them the gradient of gather_nd. Seen in 2.22.1.
python reproducers/507d4f.py

tensorflow 2.22.1 · tf.scatter_nd · rejects valid input · 645040 (known)
when       data of rank 2 or more, empty data
data &lt;empty, shape (1, 0)&gt;   indices [[0]]   updates &lt;empty, shape (1, 0)&gt;
with       reduce=add
result     expected &lt;empty, shape (1, 0)&gt;
error      InvalidArgumentError: {{function_node
           __wrapped__ScatterNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Indices and
           updates specified for empty output shape [Op:ScatterNd] name:
also in    tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max, tf.tensor_scatter_nd_min,
           tf.tensor_scatter_nd_update
agree with the spec: numpy.ufunc.at, paddle.index_put, paddle.scatter_nd_add, torch.index_put
known      The scatters refuse empty data even where every index is valid and the updates are empty.
           So does the gradient of gather_nd. Seen in 2.22.1.
python reproducers/645040.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter_nd" name="tf.tensor_scatter_nd_min" time="3.174988">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.scatter_nd · rejects valid input · 507d4f (known)
when       an empty operand
data [0.]   indices &lt;empty, shape (1, 0)&gt;   updates [[2.]]
with       reduce=add
result     expected [2.]
error      InvalidArgumentError: {{function_node
           __wrapped__ScatterNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Indices and
           updates specified for empty output shape [Op:ScatterNd] name:
also in    tf.gather_nd, tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max,
           tf.tensor_scatter_nd_min, tf.tensor_scatter_nd_update
known      The docs allow an index depth from 0 up to the rank, but the scatters refuse 0, and with
           them the gradient of gather_nd. Seen in 2.22.1.
python reproducers/507d4f.py

tensorflow 2.22.1 · tf.scatter_nd · rejects valid input · 645040 (known)
when       data of rank 2 or more, empty data
data &lt;empty, shape (1, 0)&gt;   indices [[0]]   updates &lt;empty, shape (1, 0)&gt;
with       reduce=add
result     expected &lt;empty, shape (1, 0)&gt;
error      InvalidArgumentError: {{function_node
           __wrapped__ScatterNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Indices and
           updates specified for empty output shape [Op:ScatterNd] name:
also in    tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max, tf.tensor_scatter_nd_min,
           tf.tensor_scatter_nd_update
agree with the spec: numpy.ufunc.at, paddle.index_put, paddle.scatter_nd_add, torch.index_put
known      The scatters refuse empty data even where every index is valid and the updates are empty.
           So does the gradient of gather_nd. Seen in 2.22.1.
python reproducers/645040.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter_nd" name="tf.tensor_scatter_nd_max" time="3.446663">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.scatter_nd · rejects valid input · 507d4f (known)
when       an empty operand
data [0.]   indices &lt;empty, shape (1, 0)&gt;   updates [[2.]]
with       reduce=add
result     expected [2.]
error      InvalidArgumentError: {{function_node
           __wrapped__ScatterNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Indices and
           updates specified for empty output shape [Op:ScatterNd] name:
also in    tf.gather_nd, tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max,
           tf.tensor_scatter_nd_min, tf.tensor_scatter_nd_update
known      The docs allow an index depth from 0 up to the rank, but the scatters refuse 0, and with
           them the gradient of gather_nd. Seen in 2.22.1.
python reproducers/507d4f.py

tensorflow 2.22.1 · tf.scatter_nd · rejects valid input · 645040 (known)
when       data of rank 2 or more, empty data
data &lt;empty, shape (1, 0)&gt;   indices [[0]]   updates &lt;empty, shape (1, 0)&gt;
with       reduce=add
result     expected &lt;empty, shape (1, 0)&gt;
error      InvalidArgumentError: {{function_node
           __wrapped__ScatterNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Indices and
           updates specified for empty output shape [Op:ScatterNd] name:
also in    tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max, tf.tensor_scatter_nd_min,
           tf.tensor_scatter_nd_update
agree with the spec: numpy.ufunc.at, paddle.index_put, paddle.scatter_nd_add, torch.index_put
known      The scatters refuse empty data even where every index is valid and the updates are empty.
           So does the gradient of gather_nd. Seen in 2.22.1.
python reproducers/645040.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter" name="tf.math.unsorted_segment_sum" time="7.170761">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.math.unsorted_segment_sum · rejects valid input · 5f4df8 (known)
when       index_dtype=int16, an operand or an axis of 32768 or more elements
data &lt;shape (32768,), in arrays/5f4df8-f497-data.npy&gt;   indices [0]   updates [2.]
with       reduce=add, include_self=False, int16 indices
result     expected &lt;shape (32768,), in arrays/5f4df8-f497-expected.npy&gt;
error      InvalidArgumentError: {{function_node
           __wrapped__UnsortedSegmentSum_device_/job:localhost/replica:0/task:0/device:CPU:0}} Input
           num_segments == -32768 must not be negative. [Op:UnsortedSegmentSum] name:
also in    tf.math.unsorted_segment_mean
known      num_segments is cast to the dtype of the ids, so int16 ids, which the docs allow, fail or
           give the wrong shape with 32768 segments or more. Seen in 2.22.1.
python reproducers/5f4df8.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter" name="tf.math.unsorted_segment_prod" time="6.889444">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.math.unsorted_segment_prod · wrong gradient · f885a2 (known)
when       dtype=complex64 or complex128, duplicate indices
data [1+0j]   indices [0, 0]   updates [1+1j, 2+2j]   cotangent [1+0j]
with       reduce=mul, include_self=False, complex64 data
d/updates  expected [2-2j, 1-1j]   got [2+2j, 1+1j]
known      The complex gradient is not conjugated, unlike those of tf.multiply and tf.reduce_prod.
           Seen in 2.22.1.
python reproducers/f885a2.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter" name="tf.math.unsorted_segment_min" time="7.969010">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.math.unsorted_segment_min · wrong second-order derivative · b58442 (known)
when       any input
data [3.4028235e+38, 3.4028235e+38]   indices [0]   updates [2.]   cotangent [1., 1.]
with       reduce=min, include_self=False
tangent    expected [5., 0.]   got [5., nan]
also in    tf.math.unsorted_segment_max
agree with the spec: torch.index_reduce
known      The gradient divides by the number of winners, which is zero in an empty segment, so
           differentiating it gives NaN there. Seen in 2.22.1.
python reproducers/b58442.py

tensorflow 2.22.1 · tf.math.unsorted_segment_min · wrong value · 6c267d (known)
when       an infinity
data [3.4028235e+38]   indices [0]   updates [inf]
with       reduce=min, include_self=False
result     expected [inf]   got [3.4028235e+38]
also in    tf.math.unsorted_segment_max
agree with the spec: torch.index_reduce
known      The reduction starts from the dtype's finite limit, which then beats an infinity or a
           NaN. The docs reserve that value for empty segments. Seen in 2.22.1.
python reproducers/6c267d.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter" name="tf.math.unsorted_segment_max" time="7.287489">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.math.unsorted_segment_min · wrong second-order derivative · b58442 (known)
when       any input
data [3.4028235e+38, 3.4028235e+38]   indices [0]   updates [2.]   cotangent [1., 1.]
with       reduce=min, include_self=False
tangent    expected [5., 0.]   got [5., nan]
also in    tf.math.unsorted_segment_max
agree with the spec: torch.index_reduce
known      The gradient divides by the number of winners, which is zero in an empty segment, so
           differentiating it gives NaN there. Seen in 2.22.1.
python reproducers/b58442.py

tensorflow 2.22.1 · tf.math.unsorted_segment_min · wrong value · 6c267d (known)
when       an infinity
data [3.4028235e+38]   indices [0]   updates [inf]
with       reduce=min, include_self=False
result     expected [inf]   got [3.4028235e+38]
also in    tf.math.unsorted_segment_max
agree with the spec: torch.index_reduce
known      The reduction starts from the dtype's finite limit, which then beats an infinity or a
           NaN. The docs reserve that value for empty segments. Seen in 2.22.1.
python reproducers/6c267d.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter" name="tf.math.unsorted_segment_mean" time="15.147055">
      <system-out>600 cases checked

tensorflow 2.22.1 · tf.math.unsorted_segment_mean · wrong value · a29d99 (known)
when       dtype=bfloat16, 128 or more indices for one place, an operand or an axis of 256 or more
           elements, a zero
data [0.]   indices [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ... &lt;shape (261,)&gt;
updates [0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., ... &lt;shape (261,)&gt;
with       reduce=mean, include_self=False, bfloat16 data
result     expected [0.003829956]   got [0.00390625]
known      The count of a mean is kept in the dtype of the data, where it stops growing at 256 or
           2048. Seen in 2.22.1.
python reproducers/a29d99.py

tensorflow 2.22.1 · tf.math.unsorted_segment_sum · rejects valid input · 5f4df8 (known)
when       index_dtype=int16, an operand or an axis of 32768 or more elements
data &lt;shape (32768,), in arrays/5f4df8-f497-data.npy&gt;   indices [0]   updates [2.]
with       reduce=add, include_self=False, int16 indices
result     expected &lt;shape (32768,), in arrays/5f4df8-f497-expected.npy&gt;
error      InvalidArgumentError: {{function_node
           __wrapped__UnsortedSegmentSum_device_/job:localhost/replica:0/task:0/device:CPU:0}} Input
           num_segments == -32768 must not be negative. [Op:UnsortedSegmentSum] name:
also in    tf.math.unsorted_segment_mean
known      num_segments is cast to the dtype of the ids, so int16 ids, which the docs allow, fail or
           give the wrong shape with 32768 segments or more. Seen in 2.22.1.
python reproducers/5f4df8.py

tensorflow 2.22.1 · tf.math.unsorted_segment_mean · refuses a documented dtype · b14429 (known)
when       dtype=complex64 or complex128
data [0j]   indices [0]   updates [1+1j]
with       reduce=mean, include_self=False, complex64 data
result     expected [1+1j]
error      InvalidArgumentError: Value for attr 'T' of complex64 is not in the list of allowed
           values: bfloat16, half, float, double, int8, uint8, int16, uint16, int32, uint32, int64,
           uint64 ; NodeDef: {{node Maximum}}; Op&lt;name=Maximum; signature=x:T,...
known      Its docs allow complex data, but it takes the maximum of a count that it keeps in that
           dtype. Seen in 2.22.1.
python reproducers/b14429.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter" name="tf.Variable.scatter" time="4.576108">
      <system-out>420 cases checked

tensorflow 2.22.1 · tf.Variable.scatter · accepts invalid input · ae5857 (known)
when       data of rank 2 or more
data [[[2.], [3.]]]
indices [[[0, 0], [0, 0], [0, 0]], [[0, 0], [0, 0], [0, 0]], [[0, 0], [0, 0], [0, 0]]]
updates [[[[[1.]], [[1.]]], [[[1.]], [[1.]]], [[[1.]], ... &lt;shape (3, 3, 2, 1, 1)&gt;
with       reduce=add, alpha=-1
result     expected an error   got [[[-16.], [nan]]]
note       no error was raised
known      Only the number of axes and the divisibility of the updates are checked, so those of
           another shape are accepted, and read past their end. Seen in 2.22.1.
python reproducers/ae5857.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.scatter_nd" name="tf.Variable.scatter_nd" time="4.084054">
      <system-out>420 cases checked

tensorflow 2.22.1 · tf.Variable.scatter_nd · rejects valid input · ffea22 (known)
when       data of rank 2 or more, empty data
data &lt;empty, shape (1, 0)&gt;   indices [[0]]   updates &lt;empty, shape (1, 0)&gt;
result     expected &lt;empty, shape (1, 0)&gt;
error      InvalidArgumentError: {{function_node
           __wrapped__ResourceScatterNdUpdate_device_/job:localhost/replica:0/task:0/device:CPU:0}}
           Indices and updates specified for empty output. indices shape: [1,1]
           [Op:ResourceScatterNdUpdate] name:
agree with the spec: mxnet.nd.scatter_nd, numpy.ndarray.__setitem__, paddle.index_put,
           torch.index_put
known      A valid index into empty data is refused, as by tf.tensor_scatter_nd_update. Seen in
           2.22.1.
python reproducers/ffea22.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.subscript" name="tf.Tensor.__getitem__" time="2.042695">
      <system-out>420 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.subscript" name="tf.experimental.numpy.ndarray.__getitem__" time="23.178918">
      <system-out>1,680 cases checked

tensorflow 2.22.1 · tf.experimental.numpy.ndarray.__getitem__ · wrong shape · 6e9b3a (known)
when       arrays that only an integer or an empty ... moves to the front
data [[[2., 3.]]]   i [1, 0]
with       data[0, :, i]
result     expected [[3.], [2.]]   got [[3., 2.]]
note       expected shape (2, 1), got (1, 2)
agree with the spec: mxnet.nd.NDArray.__getitem__, mxnet.np.ndarray.__getitem__,
           numpy.ndarray.__getitem__:key
known      Integers are applied before the arrays of a key, so the axes come in another order than
           in NumPy. Seen in 2.22.1.
python reproducers/6e9b3a.py

tensorflow 2.22.1 · tf.experimental.numpy.ndarray.__getitem__ · wrong shape · e8154e (known)
when       indices that span 2 or more axes of their own, a key of one item, a Python list in the
           key
data [2.]
with       data[[[0]]]
result     expected [[2.]]   got [2.]
note       expected shape (1, 1), got (1,)
agree with the spec: mxnet.nd.NDArray.__getitem__, mxnet.np.ndarray.__getitem__,
           numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__
known      A nested list as the whole key is read as a tuple of lists. Seen in 2.22.1.
python reproducers/e8154e.py

tensorflow 2.22.1 · tf.experimental.numpy.ndarray.__getitem__ · rejects valid input · a417df (known)
when       a slice that selects nothing, arrays with other axes between them
data [[[2.]]]   i [0]   j [0]
with       data[i, 1:, j]
result     expected &lt;empty, shape (1, 0)&gt;
error      InvalidArgumentError: {{function_node
           __wrapped__GatherNd_device_/job:localhost/replica:0/task:0/device:CPU:0}} Requested more
           than 0 entries, but params is empty. Params shape: [1,1,0] [Op:GatherNd] name:
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           torch.Tensor.__getitem__:key
known      It is built on tf.gather_nd, which refuses a valid index into empty data. Seen in 2.22.1.
python reproducers/a417df.py

tensorflow 2.22.1 · tf.experimental.numpy.ndarray.__getitem__ · gradient raises · d0d1b3 (known)
when       axes before the indexed one, empty indices, a slice that selects nothing
data [[2.]]   cotangent &lt;empty, shape (0, 0)&gt;   i []
with       data[1:, i]
gradient   expected a gradient
error      InvalidArgumentError: {{function_node
           __wrapped__UnsortedSegmentSum_device_/job:localhost/replica:0/task:0/device:CPU:0}}
           data.shape = [1,0] does not start with segment_ids.shape = [0] [Op:UnsortedSegmentSum]
           name:
agree with the spec: torch.Tensor.__getitem__:key
known      The gradient of an array or a mask that selects nothing raises if an earlier axis is
           empty too. Seen in 2.22.1.
python reproducers/d0d1b3.py

tensorflow 2.22.1 · tf.experimental.numpy.ndarray.__getitem__ · rejects valid input · 7cb90f (known)
when       empty indices, an index array in the key, a Python list in the key
data [2.]
with       data[[]]
result     expected []
error      IndexError: only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and
           integer or boolean arrays are valid indices, got []
agree with the spec: mxnet.nd.NDArray.__getitem__, mxnet.np.ndarray.__getitem__,
           numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__, torch.Tensor.__getitem__:key
known      An empty list is refused as an index. Seen in 2.22.1.
python reproducers/7cb90f.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.subscript" name="tf.Variable.__getitem__.assign" time="2.752277">
      <system-out>420 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.boolean_mask" name="tf.boolean_mask" time="2.026625">
      <system-out>300 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.embedding" name="tf.nn.embedding_lookup" time="1.813939">
      <system-out>150 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.embedding_bag" name="tf.nn.embedding_lookup_sparse" time="4.076220">
      <system-out>240 cases checked</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.segment_reduce" name="tf.math.segment" time="5.884809">
      <system-out>900 cases checked

tensorflow 2.22.1 · tf.math.segment · wrong second-order derivative · df1e15 (known)
when       reduce=max or min or mean, empty_segments=zero, an empty segment or bag
data [2.]   cotangent [1., 1.]   ids [1]
with       reduce=max, boundaries=ids
tangent    expected [0., 1.]   got [nan, 1.]
known      The gradient divides by the count of each segment, so its own derivative is NaN for an
           empty one. Seen in 2.22.1.
python reproducers/df1e15.py

tensorflow 2.22.1 · tf.math.segment · wrong gradient · 80f6fc (known)
when       reduce=mul, empty_segments=identity, dtype=complex64 or complex128, a segment or bag of
           two or more items
data [1+1j, 2+2j]   cotangent [1+0j]   ids [0, 0]
with       boundaries=ids, complex64 data
d/data     expected [2-2j, 1-1j]   got [2+2j, 1+1j]
known      The gradient of a complex product lacks the conjugate. Seen in 2.22.1.
python reproducers/80f6fc.py</system-out>
    </testcase>
    <testcase classname="tensorflow.cpu.eager.program" name="tf.program" time="2.097113">
      <system-out>400 cases checked</system-out>
    </testcase>
  </testsuite>
  <testsuite name="paddle 3.3.1" tests="36" failures="0" errors="0" skipped="0" time="171.226">
    <properties>
      <property name="seed" value="0" />
    </properties>
    <testcase classname="paddle.cpu.eager.take" name="paddle.take" time="2.332676">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.take · accepts invalid input · b5a8ca (known)
when       mode=raise, an index before the start
data [2., 3.]   indices [-4]
with       axis=None
result     expected an error   got [2.]
note       no error was raised
known      An index below -n is wrapped twice and accepted, although mode 'raise' promises an error.
           Seen in 3.3.1.
python reproducers/b5a8ca.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.take" name="paddle.gather" time="2.383153">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.gather · wrong shape · 8e28f6 (known)
when       index_dtype=int16 or int8 or uint8
data [[2.]]   indices [0]
with       axis=1, int16 indices
result     expected [[2.]]   got &lt;empty, shape (1, 1, 0)&gt;
note       expected shape (1, 1), got (1, 1, 0)
also in    paddle.Tensor.put_along_axis_, paddle.take_along_axis, paddle.take_along_axis:out
agree with the spec: numpy.ndarray.__getitem__:axis, numpy.take
known      An index dtype that the kernel does not know is not refused: the kernel is skipped, and
           what the output held is returned. Seen in 3.3.1.
python reproducers/8e28f6.py

paddle 3.3.1 · paddle.gather · wrong gradient · d7e060 (known)
when       a single index or tuple with no axis of its own, axes before the indexed one, axes after
           the indexed one
data [[[2., 3.]]]   indices 0   cotangent [[1., 1.]]
with       axis=1
d/data     expected [[[1., 1.]]]   got [[[1., 0.]]]
agree with the spec: mxnet.nd.take, tf.experimental.numpy.take, tf.gather
known      With a 0-d index on a middle axis, most of the gradient is lost. Seen in 3.3.1.
python reproducers/d7e060.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.take" name="paddle.gather:out" time="0.760127">
      <system-out>500 cases checked</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.take" name="paddle.index_select" time="2.840786">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.index_select · wrong gradient · b8f32a (known)
when       a negative index
data [2., 3.]   indices [-1]   cotangent [1.]
d/data     expected [0., 1.]   got [1., 0.]
known      The forward pass wraps a negative index, and the backward pass uses it as it is: a wrong
           gradient, or corrupt memory. Seen in 3.3.1.
python reproducers/b8f32a.py

paddle 3.3.1 · paddle.index_select · refuses a documented dtype · b09dbf (known)
when       dtype=float16
data [2.]   indices [0]
with       float16 data
result     expected [2.]
error      RuntimeError: (NotFound) The kernel with key (CPU, Undefined(AnyLayout), float16) of
           kernel `index_select` is not registered. Selected wrong DataType `float16`. Paddle
           support following DataTypes: int64, float64, complex128, float32, comple...
also in    paddle.index_select:out
agree with the spec: mxnet.nd.take, numpy.ndarray.__getitem__:axis, numpy.take,
           tf.experimental.numpy.take, tf.gather, torch.index_select, torch.take
known      The docs of index_select list float16, for which there is no CPU kernel. Seen in 3.3.1.
python reproducers/b09dbf.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.take" name="paddle.index_select:out" time="0.863344">
      <system-out>500 cases checked

paddle 3.3.1 · paddle.index_select · refuses a documented dtype · b09dbf (known)
when       dtype=float16
data [2.]   indices [0]
with       float16 data
result     expected [2.]
error      RuntimeError: (NotFound) The kernel with key (CPU, Undefined(AnyLayout), float16) of
           kernel `index_select` is not registered. Selected wrong DataType `float16`. Paddle
           support following DataTypes: int64, float64, complex128, float32, comple...
also in    paddle.index_select:out
agree with the spec: mxnet.nd.take, numpy.ndarray.__getitem__:axis, numpy.take,
           tf.experimental.numpy.take, tf.gather, torch.index_select, torch.take
known      The docs of index_select list float16, for which there is no CPU kernel. Seen in 3.3.1.
python reproducers/b09dbf.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.take_along_axis" name="paddle.take_along_axis" time="3.026369">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.gather · wrong shape · 8e28f6 (known)
when       index_dtype=int16 or int8 or uint8
data [[2.]]   indices [0]
with       axis=1, int16 indices
result     expected [[2.]]   got &lt;empty, shape (1, 1, 0)&gt;
note       expected shape (1, 1), got (1, 1, 0)
also in    paddle.Tensor.put_along_axis_, paddle.take_along_axis, paddle.take_along_axis:out
agree with the spec: numpy.ndarray.__getitem__:axis, numpy.take
known      An index dtype that the kernel does not know is not refused: the kernel is skipped, and
           what the output held is returned. Seen in 3.3.1.
python reproducers/8e28f6.py

paddle 3.3.1 · paddle.take_along_axis · refuses a documented dtype · a74016 (known)
when       dtype=float16 or bfloat16
data [2.]   indices [0]
with       float16 data
result     expected [2.]
error      RuntimeError: (NotFound) The kernel with key (CPU, Undefined(AnyLayout), float16) of
           kernel `take_along_axis` is not registered. Selected wrong DataType `float16`. Paddle
           support following DataTypes: int64, int16, float64, int32, uint8, flo...
also in    paddle.take_along_axis:out
agree with the spec: mxnet.nd.pick, numpy.take_along_axis, tf.experimental.numpy.take_along_axis,
           torch.gather, torch.take_along_dim
known      The docs of take_along_axis list float16 and bfloat16, for which there is no CPU kernel.
           Seen in 3.3.1.
python reproducers/a74016.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.take_along_axis" name="paddle.take_along_axis:out" time="1.105946">
      <system-out>500 cases checked

paddle 3.3.1 · paddle.gather · wrong shape · 8e28f6 (known)
when       index_dtype=int16 or int8 or uint8
data [[2.]]   indices [0]
with       axis=1, int16 indices
result     expected [[2.]]   got &lt;empty, shape (1, 1, 0)&gt;
note       expected shape (1, 1), got (1, 1, 0)
also in    paddle.Tensor.put_along_axis_, paddle.take_along_axis, paddle.take_along_axis:out
agree with the spec: numpy.ndarray.__getitem__:axis, numpy.take
known      An index dtype that the kernel does not know is not refused: the kernel is skipped, and
           what the output held is returned. Seen in 3.3.1.
python reproducers/8e28f6.py

paddle 3.3.1 · paddle.take_along_axis · refuses a documented dtype · a74016 (known)
when       dtype=float16 or bfloat16
data [2.]   indices [0]
with       float16 data
result     expected [2.]
error      RuntimeError: (NotFound) The kernel with key (CPU, Undefined(AnyLayout), float16) of
           kernel `take_along_axis` is not registered. Selected wrong DataType `float16`. Paddle
           support following DataTypes: int64, int16, float64, int32, uint8, flo...
also in    paddle.take_along_axis:out
agree with the spec: mxnet.nd.pick, numpy.take_along_axis, tf.experimental.numpy.take_along_axis,
           torch.gather, torch.take_along_dim
known      The docs of take_along_axis list float16 and bfloat16, for which there is no CPU kernel.
           Seen in 3.3.1.
python reproducers/a74016.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.take_along_axis" name="paddle.index_sample" time="2.215134">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.index_sample · refuses a documented dtype · 8f74cc (known)
when       dtype=float16 or bfloat16
data [[2.]]   indices [[0]]
with       axis=1, float16 data
result     expected [[2.]]
error      RuntimeError: (NotFound) The kernel with key (CPU, Undefined(AnyLayout), float16) of
           kernel `index_sample` is not registered. Selected wrong DataType `float16`. Paddle
           support following DataTypes: int32, int64, float64, complex128, float32,...
agree with the spec: mxnet.nd.pick, numpy.take_along_axis, tf.experimental.numpy.take_along_axis,
           torch.gather, torch.take_along_dim
known      The docs of index_sample list float16 and bfloat16, for which there is no CPU kernel.
           Seen in 3.3.1.
python reproducers/8f74cc.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.gather_nd" name="paddle.gather_nd" time="1.978892">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.gather_nd · refuses a documented dtype · dd18af (known)
when       dtype=float16
data [2.]   indices [[0]]
with       float16 data
result     expected [2.]
error      RuntimeError: (NotFound) The kernel with key (CPU, Undefined(AnyLayout), float16) of
           kernel `gather_nd` is not registered. Selected wrong DataType `float16`. Paddle support
           following DataTypes: int16, float64, complex128, int32, uint8, floa...
agree with the spec: mxnet.nd.gather_nd, numpy.ndarray.__getitem__, tf.gather_nd,
           torch.Tensor.__getitem__
known      The docs of gather_nd list float16, for which there is no CPU kernel. Seen in 3.3.1.
python reproducers/dd18af.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.put_along_axis" name="paddle.put_along_axis" time="12.751214">
      <system-out>4,000 cases checked

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 04b192 (known)
when       updates larger than the indices
data [2.]   indices [0]   updates [3., 4.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [1., 0.]   got [1.]
note       expected shape (2,), got (1,)
also in    paddle.Tensor.put_along_axis_, paddle.scatter_add, paddle.scatter_reduce
known      The gradient of values that are larger than the indices has the shape of the indices.
           Seen in 3.3.1.
python reproducers/04b192.py

paddle 3.3.1 · paddle.put_along_axis · wrong value · b930ec (known)
when       more indices than the axis is long, indices that broadcast
data [[2.], [3.]]   indices [[0, 0]]   updates 4.
with       axis=1, index_fit=broadcast, updates_fit=broadcast
result     expected [[4.], [4.]]   got [[4.], [3.]]
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar
agree with the spec: numpy.put_along_axis
known      If there are more indices than the indexed axis is long, the indices are not broadcast at
           all. Seen in 3.3.1.
python reproducers/b930ec.py

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · be2d0d (known)
when       reduce=max or min, a tie with an excluded element
data [2.]   indices [0]   updates [2.]   cotangent [1.]
with       reduce=max, include_self=False
d/updates  expected [1.]   got [0.5]
also in    paddle.Tensor.put_along_axis_, paddle.scatter_reduce
known      With include_self=False, an excluded element that equals the result still takes a share
           of the gradient. Seen in 3.3.1.
python reproducers/be2d0d.py

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 4ed895 (known)
when       reduce=mul, a zero factor
data [2.]   indices [0]   updates [0.]   cotangent [1.]
d/updates  expected [2.]   got [nan]
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_reduce
agree with the spec: torch.scatter_reduce
known      The gradient of a product divides by each factor, so a zero factor gives NaN. Seen in
           3.3.1.   https://github.com/PaddlePaddle/Paddle/issues/79717
python reproducers/4ed895.py

paddle 3.3.1 · paddle.put_along_axis · gradient crashes · 6628f2 (known)
when       a negative index
data [2.]   indices [-1]   updates [3.]   cotangent [1.]
gradient   expected a gradient or an error
note       the process died: Aborted
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
known      The backward pass uses a negative index as it is, and reads and writes outside its
           buffers. Seen in 3.3.1.
python reproducers/6628f2.py

paddle 3.3.1 · paddle.put_along_axis · crash · 439618 (known)
when       reduce=mean, include_self=False, dtype=uint8, 128 or more indices for one place, an
           operand or an axis of 256 or more elements
data [2]   indices [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ... &lt;shape (256,)&gt;
updates [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, ... &lt;shape (256,)&gt;
with       uint8 data
result     expected [0]
note       the process died: Floating point exception
also in    paddle.scatter_reduce
agree with the spec: torch.scatter_reduce
known      The count of a mean is cast to the dtype of the data, so 256 uint8 values divide by zero
           and the process dies. Seen in 3.3.1.
python reproducers/439618.py

paddle 3.3.1 · paddle.put_along_axis · rejects valid input · 4addd4 (known)
when       empty data, indices that broadcast
data &lt;empty, shape (1, 0)&gt;   indices [[0]]   updates &lt;empty, shape (1, 0)&gt;
with       index_fit=broadcast
result     expected &lt;empty, shape (1, 0)&gt;
error      ValueError: (InvalidArgument) The value (0) of the non-singleton dimension does not match
           the corresponding value (1) in shape for expand_v2 op. [Hint: Expected vec_in_dims[i] ==
           expand_shape[i], but received vec_in_dims[i]:0 != expand_shap...
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar
agree with the spec: numpy.put_along_axis
known      An index of length 1 is not broadcast against an empty axis: the call raises, or its
           backward pass crashes. Seen in 3.3.1.
python reproducers/4addd4.py

paddle 3.3.1 · paddle.put_along_axis · refuses a documented dtype · 655bd8 (known)
when       dtype=float16 or bfloat16
data [2.]   indices [0]   updates [3.]
with       float16 data
result     expected [3.]
error      RuntimeError: (NotFound) The kernel with key (CPU, Undefined(AnyLayout), float16) of
           kernel `put_along_axis` is not registered. Selected wrong DataType `float16`. Paddle
           support following DataTypes: int64, int16, float64, int32, uint8, floa...
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
agree with the spec: numpy.put_along_axis, torch.scatter
known      The docs of put_along_axis list float16 and bfloat16, for which there is no CPU kernel.
           Seen in 3.3.1.
python reproducers/655bd8.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.put_along_axis" name="paddle.Tensor.put_along_axis_" time="5.895961">
      <system-out>1,000 cases checked

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 04b192 (known)
when       updates larger than the indices
data [2.]   indices [0]   updates [3., 4.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [1., 0.]   got [1.]
note       expected shape (2,), got (1,)
also in    paddle.Tensor.put_along_axis_, paddle.scatter_add, paddle.scatter_reduce
known      The gradient of values that are larger than the indices has the shape of the indices.
           Seen in 3.3.1.
python reproducers/04b192.py

paddle 3.3.1 · paddle.put_along_axis · wrong value · b930ec (known)
when       more indices than the axis is long, indices that broadcast
data [[2.], [3.]]   indices [[0, 0]]   updates 4.
with       axis=1, index_fit=broadcast, updates_fit=broadcast
result     expected [[4.], [4.]]   got [[4.], [3.]]
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar
agree with the spec: numpy.put_along_axis
known      If there are more indices than the indexed axis is long, the indices are not broadcast at
           all. Seen in 3.3.1.
python reproducers/b930ec.py

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · be2d0d (known)
when       reduce=max or min, a tie with an excluded element
data [2.]   indices [0]   updates [2.]   cotangent [1.]
with       reduce=max, include_self=False
d/updates  expected [1.]   got [0.5]
also in    paddle.Tensor.put_along_axis_, paddle.scatter_reduce
known      With include_self=False, an excluded element that equals the result still takes a share
           of the gradient. Seen in 3.3.1.
python reproducers/be2d0d.py

paddle 3.3.1 · paddle.gather · wrong shape · 8e28f6 (known)
when       index_dtype=int16 or int8 or uint8
data [[2.]]   indices [0]
with       axis=1, int16 indices
result     expected [[2.]]   got &lt;empty, shape (1, 1, 0)&gt;
note       expected shape (1, 1), got (1, 1, 0)
also in    paddle.Tensor.put_along_axis_, paddle.take_along_axis, paddle.take_along_axis:out
agree with the spec: numpy.ndarray.__getitem__:axis, numpy.take
known      An index dtype that the kernel does not know is not refused: the kernel is skipped, and
           what the output held is returned. Seen in 3.3.1.
python reproducers/8e28f6.py

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 4ed895 (known)
when       reduce=mul, a zero factor
data [2.]   indices [0]   updates [0.]   cotangent [1.]
d/updates  expected [2.]   got [nan]
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_reduce
agree with the spec: torch.scatter_reduce
known      The gradient of a product divides by each factor, so a zero factor gives NaN. Seen in
           3.3.1.   https://github.com/PaddlePaddle/Paddle/issues/79717
python reproducers/4ed895.py

paddle 3.3.1 · paddle.put_along_axis · gradient crashes · 6628f2 (known)
when       a negative index
data [2.]   indices [-1]   updates [3.]   cotangent [1.]
gradient   expected a gradient or an error
note       the process died: Aborted
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
known      The backward pass uses a negative index as it is, and reads and writes outside its
           buffers. Seen in 3.3.1.
python reproducers/6628f2.py

paddle 3.3.1 · paddle.put_along_axis · rejects valid input · 4addd4 (known)
when       empty data, indices that broadcast
data &lt;empty, shape (1, 0)&gt;   indices [[0]]   updates &lt;empty, shape (1, 0)&gt;
with       index_fit=broadcast
result     expected &lt;empty, shape (1, 0)&gt;
error      ValueError: (InvalidArgument) The value (0) of the non-singleton dimension does not match
           the corresponding value (1) in shape for expand_v2 op. [Hint: Expected vec_in_dims[i] ==
           expand_shape[i], but received vec_in_dims[i]:0 != expand_shap...
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar
agree with the spec: numpy.put_along_axis
known      An index of length 1 is not broadcast against an empty axis: the call raises, or its
           backward pass crashes. Seen in 3.3.1.
python reproducers/4addd4.py

paddle 3.3.1 · paddle.put_along_axis · refuses a documented dtype · 655bd8 (known)
when       dtype=float16 or bfloat16
data [2.]   indices [0]   updates [3.]
with       float16 data
result     expected [3.]
error      RuntimeError: (NotFound) The kernel with key (CPU, Undefined(AnyLayout), float16) of
           kernel `put_along_axis` is not registered. Selected wrong DataType `float16`. Paddle
           support following DataTypes: int64, int16, float64, int32, uint8, floa...
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
agree with the spec: numpy.put_along_axis, torch.scatter
known      The docs of put_along_axis list float16 and bfloat16, for which there is no CPU kernel.
           Seen in 3.3.1.
python reproducers/655bd8.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.put_along_axis" name="paddle.put_along_axis:scalar" time="9.147138">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.put_along_axis · wrong value · b930ec (known)
when       more indices than the axis is long, indices that broadcast
data [[2.], [3.]]   indices [[0, 0]]   updates 4.
with       axis=1, index_fit=broadcast, updates_fit=broadcast
result     expected [[4.], [4.]]   got [[4.], [3.]]
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar
agree with the spec: numpy.put_along_axis
known      If there are more indices than the indexed axis is long, the indices are not broadcast at
           all. Seen in 3.3.1.
python reproducers/b930ec.py

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 4ed895 (known)
when       reduce=mul, a zero factor
data [2.]   indices [0]   updates [0.]   cotangent [1.]
d/updates  expected [2.]   got [nan]
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_reduce
agree with the spec: torch.scatter_reduce
known      The gradient of a product divides by each factor, so a zero factor gives NaN. Seen in
           3.3.1.   https://github.com/PaddlePaddle/Paddle/issues/79717
python reproducers/4ed895.py

paddle 3.3.1 · paddle.put_along_axis:scalar · wrong value · cf7817 (known)
when       dtype=float64, a value that a narrower dtype cannot hold
data [2.]   indices [0]   updates -196.66549221276628
with       updates_fit=broadcast, float64 data
result     expected [-196.66549221276628]   got [-196.66549682617188]
agree with the spec: numpy.put_along_axis
known      A scalar value passes through float32 on its way into float64 data. Seen in 3.3.1.
python reproducers/cf7817.py

paddle 3.3.1 · paddle.put_along_axis · gradient crashes · 6628f2 (known)
when       a negative index
data [2.]   indices [-1]   updates [3.]   cotangent [1.]
gradient   expected a gradient or an error
note       the process died: Aborted
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
known      The backward pass uses a negative index as it is, and reads and writes outside its
           buffers. Seen in 3.3.1.
python reproducers/6628f2.py

paddle 3.3.1 · paddle.put_along_axis · rejects valid input · 4addd4 (known)
when       empty data, indices that broadcast
data &lt;empty, shape (1, 0)&gt;   indices [[0]]   updates &lt;empty, shape (1, 0)&gt;
with       index_fit=broadcast
result     expected &lt;empty, shape (1, 0)&gt;
error      ValueError: (InvalidArgument) The value (0) of the non-singleton dimension does not match
           the corresponding value (1) in shape for expand_v2 op. [Hint: Expected vec_in_dims[i] ==
           expand_shape[i], but received vec_in_dims[i]:0 != expand_shap...
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar
agree with the spec: numpy.put_along_axis
known      An index of length 1 is not broadcast against an empty axis: the call raises, or its
           backward pass crashes. Seen in 3.3.1.
python reproducers/4addd4.py

paddle 3.3.1 · paddle.put_along_axis:scalar · rejects valid input · 6fc259 (known)
when       index_fit=broadcast, dtype=float64 or int32 or uint8
data [2.]   indices [0]   updates 3.
with       updates_fit=broadcast, float64 data
result     expected [3.]
error      ValueError: (InvalidArgument) The type of data we are trying to retrieve (float64) does
           not match the type of data (float32) currently contained in the container. [Hint:
           Expected dtype() == phi::CppTypeToDataType&lt;T&gt;::Type(), but received dt...
agree with the spec: numpy.put_along_axis
known      With broadcast=True a scalar value becomes a float32 or int64 tensor, whatever the dtype
           of the data, and is then refused. Seen in 3.3.1.
python reproducers/6fc259.py

paddle 3.3.1 · paddle.put_along_axis · refuses a documented dtype · 655bd8 (known)
when       dtype=float16 or bfloat16
data [2.]   indices [0]   updates [3.]
with       float16 data
result     expected [3.]
error      RuntimeError: (NotFound) The kernel with key (CPU, Undefined(AnyLayout), float16) of
           kernel `put_along_axis` is not registered. Selected wrong DataType `float16`. Paddle
           support following DataTypes: int64, int16, float64, int32, uint8, floa...
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
agree with the spec: numpy.put_along_axis, torch.scatter
known      The docs of put_along_axis list float16 and bfloat16, for which there is no CPU kernel.
           Seen in 3.3.1.
python reproducers/655bd8.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.put_along_axis" name="paddle.scatter_add" time="2.987638">
      <system-out>1,000 cases checked

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 04b192 (known)
when       updates larger than the indices
data [2.]   indices [0]   updates [3., 4.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [1., 0.]   got [1.]
note       expected shape (2,), got (1,)
also in    paddle.Tensor.put_along_axis_, paddle.scatter_add, paddle.scatter_reduce
known      The gradient of values that are larger than the indices has the shape of the indices.
           Seen in 3.3.1.
python reproducers/04b192.py

paddle 3.3.1 · paddle.put_along_axis · gradient crashes · 6628f2 (known)
when       a negative index
data [2.]   indices [-1]   updates [3.]   cotangent [1.]
gradient   expected a gradient or an error
note       the process died: Aborted
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
known      The backward pass uses a negative index as it is, and reads and writes outside its
           buffers. Seen in 3.3.1.
python reproducers/6628f2.py

paddle 3.3.1 · paddle.put_along_axis · refuses a documented dtype · 655bd8 (known)
when       dtype=float16 or bfloat16
data [2.]   indices [0]   updates [3.]
with       float16 data
result     expected [3.]
error      RuntimeError: (NotFound) The kernel with key (CPU, Undefined(AnyLayout), float16) of
           kernel `put_along_axis` is not registered. Selected wrong DataType `float16`. Paddle
           support following DataTypes: int64, int16, float64, int32, uint8, floa...
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
agree with the spec: numpy.put_along_axis, torch.scatter
known      The docs of put_along_axis list float16 and bfloat16, for which there is no CPU kernel.
           Seen in 3.3.1.
python reproducers/655bd8.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.put_along_axis" name="paddle.scatter_reduce" time="6.257027">
      <system-out>1,000 cases checked

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 04b192 (known)
when       updates larger than the indices
data [2.]   indices [0]   updates [3., 4.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [1., 0.]   got [1.]
note       expected shape (2,), got (1,)
also in    paddle.Tensor.put_along_axis_, paddle.scatter_add, paddle.scatter_reduce
known      The gradient of values that are larger than the indices has the shape of the indices.
           Seen in 3.3.1.
python reproducers/04b192.py

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · be2d0d (known)
when       reduce=max or min, a tie with an excluded element
data [2.]   indices [0]   updates [2.]   cotangent [1.]
with       reduce=max, include_self=False
d/updates  expected [1.]   got [0.5]
also in    paddle.Tensor.put_along_axis_, paddle.scatter_reduce
known      With include_self=False, an excluded element that equals the result still takes a share
           of the gradient. Seen in 3.3.1.
python reproducers/be2d0d.py

paddle 3.3.1 · paddle.put_along_axis · wrong gradient · 4ed895 (known)
when       reduce=mul, a zero factor
data [2.]   indices [0]   updates [0.]   cotangent [1.]
d/updates  expected [2.]   got [nan]
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_reduce
agree with the spec: torch.scatter_reduce
known      The gradient of a product divides by each factor, so a zero factor gives NaN. Seen in
           3.3.1.   https://github.com/PaddlePaddle/Paddle/issues/79717
python reproducers/4ed895.py

paddle 3.3.1 · paddle.put_along_axis · gradient crashes · 6628f2 (known)
when       a negative index
data [2.]   indices [-1]   updates [3.]   cotangent [1.]
gradient   expected a gradient or an error
note       the process died: Aborted
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
known      The backward pass uses a negative index as it is, and reads and writes outside its
           buffers. Seen in 3.3.1.
python reproducers/6628f2.py

paddle 3.3.1 · paddle.put_along_axis · crash · 439618 (known)
when       reduce=mean, include_self=False, dtype=uint8, 128 or more indices for one place, an
           operand or an axis of 256 or more elements
data [2]   indices [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ... &lt;shape (256,)&gt;
updates [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, ... &lt;shape (256,)&gt;
with       uint8 data
result     expected [0]
note       the process died: Floating point exception
also in    paddle.scatter_reduce
agree with the spec: torch.scatter_reduce
known      The count of a mean is cast to the dtype of the data, so 256 uint8 values divide by zero
           and the process dies. Seen in 3.3.1.
python reproducers/439618.py

paddle 3.3.1 · paddle.put_along_axis · refuses a documented dtype · 655bd8 (known)
when       dtype=float16 or bfloat16
data [2.]   indices [0]   updates [3.]
with       float16 data
result     expected [3.]
error      RuntimeError: (NotFound) The kernel with key (CPU, Undefined(AnyLayout), float16) of
           kernel `put_along_axis` is not registered. Selected wrong DataType `float16`. Paddle
           support following DataTypes: int64, int16, float64, int32, uint8, floa...
also in    paddle.Tensor.put_along_axis_, paddle.put_along_axis:scalar, paddle.scatter_add,
           paddle.scatter_reduce
agree with the spec: numpy.put_along_axis, torch.scatter
known      The docs of put_along_axis list float16 and bfloat16, for which there is no CPU kernel.
           Seen in 3.3.1.
python reproducers/655bd8.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter" name="paddle.scatter" time="2.621149">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.scatter · wrong gradient · 9a2dca (known)
when       updates larger than the indices
data [2.]   indices []   updates [3.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [0.]   got [-107374180.]
also in    paddle.scatter_
known      The docs allow more updates than indices, but the gradient of the surplus is
           uninitialised memory. Seen in 3.3.1.
python reproducers/9a2dca.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter" name="paddle.scatter_" time="1.442702">
      <system-out>500 cases checked

paddle 3.3.1 · paddle.scatter · wrong gradient · 9a2dca (known)
when       updates larger than the indices
data [2.]   indices []   updates [3.]   cotangent [1.]
with       updates_fit=corner
d/updates  expected [0.]   got [-107374180.]
also in    paddle.scatter_
known      The docs allow more updates than indices, but the gradient of the surplus is
           uninitialised memory. Seen in 3.3.1.
python reproducers/9a2dca.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter" name="paddle.index_add" time="2.808055">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.index_add · gradient raises · 33091f (known)
when       empty data, a gradient for the updates alone
data []   indices []   updates []   cotangent []
with       reduce=add
gradient   expected a gradient
error      ValueError: (InvalidArgument) Required tensor shall not be nullptr, but received nullptr.
           [Hint: tensor should not be null.] (at /paddle/paddle/phi/core/device_context.cc:147)
also in    paddle.index_add:alpha, paddle.index_add_, paddle.index_put, paddle.index_put_
agree with the spec: torch.index_add, torch.put
known      On empty data the backward pass fills the gradient of the data, even if none was asked
           for, and fails on a null tensor. Seen in 3.3.1.
python reproducers/33091f.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter" name="paddle.index_add_" time="1.323137">
      <system-out>500 cases checked

paddle 3.3.1 · paddle.index_add · gradient raises · 33091f (known)
when       empty data, a gradient for the updates alone
data []   indices []   updates []   cotangent []
with       reduce=add
gradient   expected a gradient
error      ValueError: (InvalidArgument) Required tensor shall not be nullptr, but received nullptr.
           [Hint: tensor should not be null.] (at /paddle/paddle/phi/core/device_context.cc:147)
also in    paddle.index_add:alpha, paddle.index_add_, paddle.index_put, paddle.index_put_
agree with the spec: torch.index_add, torch.put
known      On empty data the backward pass fills the gradient of the data, even if none was asked
           for, and fails on a null tensor. Seen in 3.3.1.
python reproducers/33091f.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter" name="paddle.index_add:alpha" time="1.341138">
      <system-out>500 cases checked

paddle 3.3.1 · paddle.index_add · gradient raises · 33091f (known)
when       empty data, a gradient for the updates alone
data []   indices []   updates []   cotangent []
with       reduce=add
gradient   expected a gradient
error      ValueError: (InvalidArgument) Required tensor shall not be nullptr, but received nullptr.
           [Hint: tensor should not be null.] (at /paddle/paddle/phi/core/device_context.cc:147)
also in    paddle.index_add:alpha, paddle.index_add_, paddle.index_put, paddle.index_put_
agree with the spec: torch.index_add, torch.put
known      On empty data the backward pass fills the gradient of the data, even if none was asked
           for, and fails on a null tensor. Seen in 3.3.1.
python reproducers/33091f.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter" name="paddle.index_fill" time="2.466247">
      <system-out>2,000 cases checked</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter" name="paddle.index_fill_" time="0.940391">
      <system-out>500 cases checked</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter_nd" name="paddle.scatter_nd_add" time="2.722201">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.scatter_nd_add · wrong shape · 73beca (known)
when       an empty operand
data [2.]   indices &lt;empty, shape (0, 1)&gt;   updates []
with       reduce=add
result     expected [2.]   got []
note       expected shape (1,), got (0,)
also in    paddle.scatter_nd
agree with the spec: numpy.ufunc.at, tf.Variable.scatter_nd, tf.tensor_scatter_nd_add,
           torch.index_put
known      With empty indices it adds the updates to the data elementwise, which raises or gives the
           wrong shape. Its own docstring has such a case. Seen in 3.3.1.
python reproducers/73beca.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter_nd" name="paddle.scatter_nd" time="1.529593">
      <system-out>500 cases checked

paddle 3.3.1 · paddle.scatter_nd_add · wrong shape · 73beca (known)
when       an empty operand
data [2.]   indices &lt;empty, shape (0, 1)&gt;   updates []
with       reduce=add
result     expected [2.]   got []
note       expected shape (1,), got (0,)
also in    paddle.scatter_nd
agree with the spec: numpy.ufunc.at, tf.Variable.scatter_nd, tf.tensor_scatter_nd_add,
           torch.index_put
known      With empty indices it adds the updates to the data elementwise, which raises or gives the
           wrong shape. Its own docstring has such a case. Seen in 3.3.1.
python reproducers/73beca.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter_nd" name="paddle.index_put" time="30.605099">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.index_put · wrong value · db77d7 (known)
when       128 or more indices for one place, an operand or an axis of 65536 or more elements
data [[2, 3], [4, 5]]   indices &lt;shape (65536, 1), in arrays/db77d7-c9c7-indices.npy&gt;
updates &lt;shape (65536, 2), in arrays/db77d7-c9c7-updates.npy&gt;
with       reduce=add, int64 data
result     expected [[2, 3], [786432, 786435]]   got [[2, 3], [433460, 433598]]
flaky      shows in 17 of 24 runs
known      With more than one OpenMP thread, accumulation is not atomic and loses updates. Seen in
           3.3.1.
python reproducers/db77d7.py

paddle 3.3.1 · paddle.index_put · rejects valid input · 48e470 (known)
when       a single index or tuple with no axis of its own
data [2.]   indices [0]   updates 3.
result     expected [3.]
error      ValueError: (InvalidArgument) BroadCastTensorsDims requires at least one input tensor to
           have rank greater than zero [Hint: Expected target_rank &gt; 0, but received target_rank:0
           &lt;= 0:0.] (at /paddle/paddle/phi/kernels/funcs/index_put_utils.h...
also in    paddle.index_put_
agree with the spec: numpy.ndarray.__setitem__, torch.index_put
known      Its docs equate it with x[indices] = value, but it refuses indices that are all 0-d. Seen
           in 3.3.1.
python reproducers/48e470.py

paddle 3.3.1 · paddle.index_add · gradient raises · 33091f (known)
when       empty data, a gradient for the updates alone
data []   indices []   updates []   cotangent []
with       reduce=add
gradient   expected a gradient
error      ValueError: (InvalidArgument) Required tensor shall not be nullptr, but received nullptr.
           [Hint: tensor should not be null.] (at /paddle/paddle/phi/core/device_context.cc:147)
also in    paddle.index_add:alpha, paddle.index_add_, paddle.index_put, paddle.index_put_
agree with the spec: torch.index_add, torch.put
known      On empty data the backward pass fills the gradient of the data, even if none was asked
           for, and fails on a null tensor. Seen in 3.3.1.
python reproducers/33091f.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.scatter_nd" name="paddle.index_put_" time="1.849444">
      <system-out>500 cases checked

paddle 3.3.1 · paddle.index_put · rejects valid input · 48e470 (known)
when       a single index or tuple with no axis of its own
data [2.]   indices [0]   updates 3.
result     expected [3.]
error      ValueError: (InvalidArgument) BroadCastTensorsDims requires at least one input tensor to
           have rank greater than zero [Hint: Expected target_rank &gt; 0, but received target_rank:0
           &lt;= 0:0.] (at /paddle/paddle/phi/kernels/funcs/index_put_utils.h...
also in    paddle.index_put_
agree with the spec: numpy.ndarray.__setitem__, torch.index_put
known      Its docs equate it with x[indices] = value, but it refuses indices that are all 0-d. Seen
           in 3.3.1.
python reproducers/48e470.py

paddle 3.3.1 · paddle.index_add · gradient raises · 33091f (known)
when       empty data, a gradient for the updates alone
data []   indices []   updates []   cotangent []
with       reduce=add
gradient   expected a gradient
error      ValueError: (InvalidArgument) Required tensor shall not be nullptr, but received nullptr.
           [Hint: tensor should not be null.] (at /paddle/paddle/phi/core/device_context.cc:147)
also in    paddle.index_add:alpha, paddle.index_add_, paddle.index_put, paddle.index_put_
agree with the spec: torch.index_add, torch.put
known      On empty data the backward pass fills the gradient of the data, even if none was asked
           for, and fails on a null tensor. Seen in 3.3.1.
python reproducers/33091f.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.subscript" name="paddle.Tensor.__getitem__" time="16.427330">
      <system-out>2,000 cases checked

paddle 3.3.1 · paddle.Tensor.__getitem__ · wrong shape · 56897a (known)
when       None in the key, an index array in the key
data [2.]   i [0, 0]
with       data[None, i], order=integers_first
result     expected [[2., 2.]]   got [[2.], [2.]]
note       expected shape (1, 2), got (2, 1)
also in    paddle.Tensor.__setitem__
agree with the spec: mxnet.nd.NDArray.__getitem__, mxnet.np.ndarray.__getitem__,
           numpy.ndarray.__getitem__:key, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      With None in the key, an array or a mask is applied to the wrong axis. Seen in 3.3.1.
python reproducers/56897a.py

paddle 3.3.1 · paddle.Tensor.__getitem__ · wrong shape · 41c179 (known)
when       axes after the indexed one, ... in the key, a mask of rank 2 or more
data [[[2., 3.]]]   mask [[True]]
with       data[mask, ..., 1:], order=integers_first
result     expected [[3.]]   got [[2., 3.]]
note       expected shape (1, 1), got (1, 2)
also in    paddle.Tensor.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, torch.Tensor.__getitem__:key
known      A mask of rank 2 or more counts as one axis when the other items of the key are placed.
           Seen in 3.3.1.
python reproducers/41c179.py

paddle 3.3.1 · paddle.Tensor.__getitem__ · wrong shape · 0dd6ea (known)
when       axes before the indexed one, data as a view
data [[2., 3.]]   i [0]
with       data[:, i], order=integers_first, data transposed
result     expected [[2.]]   got [[2.], [3.]]
note       expected shape (1, 1), got (2, 1)
agree with the spec: numpy.ndarray.__getitem__:key, torch.Tensor.__getitem__:key
known      On data that is not contiguous, an array or a mask on a later axis is applied to the
           first one. Seen in 3.3.1.
python reproducers/0dd6ea.py

paddle 3.3.1 · paddle.Tensor.__getitem__ · wrong shape · df6778 (known)
when       axes before the indexed one, empty indices
data [[2., 3.]]   i []
with       data[:, i], order=integers_first
result     expected &lt;empty, shape (1, 0)&gt;   got &lt;empty, shape (2, 0)&gt;
note       expected shape (1, 0), got (2, 0)
also in    paddle.Tensor.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      When a later axis is indexed and nothing is selected, the axes are not moved back, so the
           result or the gradient is transposed. Seen in 3.3.1.
python reproducers/df6778.py

paddle 3.3.1 · paddle.Tensor.__getitem__ · crash · 119191 (known)
when       a negative step, an array or a mask in the key
data [[2.], [3.]]   i [0]
with       data[::-1, i], order=integers_first
result     expected [[3.], [2.]]
note       the process died: Segmentation fault
also in    paddle.Tensor.__setitem__
agree with the spec: mxnet.nd.NDArray.__getitem__, mxnet.np.ndarray.__getitem__,
           numpy.ndarray.__getitem__:key, tf.experimental.numpy.ndarray.__getitem__
known      An array or a mask beside a slice with a negative step reads and writes outside the data,
           and mostly ends the process. Seen in 3.3.1.
python reproducers/119191.py

paddle 3.3.1 · paddle.Tensor.__getitem__ · crash · 189583 (known)
when       an index array in the key, a Python list in the key, more index components than the data
           has axes
data [2.]
with       data[:, [1, 1, 2], [0], [0], [0], [0], [0]], order=integers_first
result     expected a result or an error
note       the process died: Aborted
also in    paddle.Tensor.__setitem__
known      Far more arrays than the data has axes overrun a buffer before their number is checked.
           Seen in 3.3.1.
python reproducers/189583.py

paddle 3.3.1 · paddle.Tensor.__getitem__ · rejects valid input · f253b3 (known)
when       index_dtype=int32, an index array in the key, a Python list in the key, two or more
           arrays or masks, data as a view
data [[2.]]   i [0, 0, 0, 0]
with       data[[0, 0, 0, 0], i], order=integers_first, int32 i, data strided
result     expected [2., 2., 2., 2.]
error      ValueError: (InvalidArgument) The type of data we are trying to retrieve (int64) does not
           match the type of data (int32) currently contained in the container. [Hint: Expected
           dtype() == phi::CppTypeToDataType&lt;T&gt;::Type(), but received dtype(...
agree with the spec: numpy.ndarray.__getitem__:key, torch.Tensor.__getitem__:key
known      Beside a mask or a list, an int32 index is read as int64, or the reverse, and refused.
           Seen in 3.3.1.
python reproducers/f253b3.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.subscript" name="paddle.Tensor.__setitem__" time="31.861823">
      <system-out>2,800 cases checked

paddle 3.3.1 · paddle.Tensor.__setitem__ · wrong gradient · 0361b9 (known)
when       duplicate indices
data [2.]   updates [3., 4.]   cotangent [1.]   i [0, 0]
with       data[i], access=write, order=integers_first
d/updates  expected [1., 1.]   got [1., 0.]
agree with the spec: torch.Tensor.__setitem__:key
known      Of duplicate indices the last wins, but the first gets the gradient. Seen in 3.3.1.
python reproducers/0361b9.py

paddle 3.3.1 · paddle.Tensor.__getitem__ · wrong shape · 56897a (known)
when       None in the key, an index array in the key
data [2.]   i [0, 0]
with       data[None, i], order=integers_first
result     expected [[2., 2.]]   got [[2.], [2.]]
note       expected shape (1, 2), got (2, 1)
also in    paddle.Tensor.__setitem__
agree with the spec: mxnet.nd.NDArray.__getitem__, mxnet.np.ndarray.__getitem__,
           numpy.ndarray.__getitem__:key, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      With None in the key, an array or a mask is applied to the wrong axis. Seen in 3.3.1.
python reproducers/56897a.py

paddle 3.3.1 · paddle.Tensor.__getitem__ · wrong shape · 41c179 (known)
when       axes after the indexed one, ... in the key, a mask of rank 2 or more
data [[[2., 3.]]]   mask [[True]]
with       data[mask, ..., 1:], order=integers_first
result     expected [[3.]]   got [[2., 3.]]
note       expected shape (1, 1), got (1, 2)
also in    paddle.Tensor.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, torch.Tensor.__getitem__:key
known      A mask of rank 2 or more counts as one axis when the other items of the key are placed.
           Seen in 3.3.1.
python reproducers/41c179.py

paddle 3.3.1 · paddle.Tensor.__setitem__ · wrong value · 60f2bc (known)
when       access=fill, axes before the indexed one, a mask in the key
data [[3., 2., 6.], [7., 8., 9.], [10., 4., 5.]]   updates 11.   mask [False, False, True]
with       data[:, mask], order=integers_first
result     expected [[3., 2., 11.], [7., 8., 11.], [10., 4., 11.]]
           got [[3., 2., 6.], [7., 8., 9.], [11., 11., 11.]]
agree with the spec: numpy.ndarray.__setitem__:key, torch.Tensor.__setitem__:key
known      A Python number that is written through a mask on a later axis is written as if the mask
           were on the first. Seen in 3.3.1.
python reproducers/60f2bc.py

paddle 3.3.1 · paddle.Tensor.__setitem__ · wrong gradient · 60edda (known)
when       an axis of length 1, a key of one item, a mask in the key
data [2.]   updates [3.]   cotangent [1.]   mask [True]
with       data[mask], access=write, order=integers_first
d/updates  expected [1.]   got [0.]
agree with the spec: torch.Tensor.__setitem__:key
known      A value of one element that is written through a mask gets no gradient. Seen in 3.3.1.
python reproducers/60edda.py

paddle 3.3.1 · paddle.Tensor.__getitem__ · wrong shape · df6778 (known)
when       axes before the indexed one, empty indices
data [[2., 3.]]   i []
with       data[:, i], order=integers_first
result     expected &lt;empty, shape (1, 0)&gt;   got &lt;empty, shape (2, 0)&gt;
note       expected shape (1, 0), got (2, 0)
also in    paddle.Tensor.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      When a later axis is indexed and nothing is selected, the axes are not moved back, so the
           result or the gradient is transposed. Seen in 3.3.1.
python reproducers/df6778.py

paddle 3.3.1 · paddle.Tensor.__setitem__ · wrong value · b0db4e (known)
when       an array or a mask in the key, data as a view
data [2., 3.]   updates [4.]   i [1]
with       data[i], access=write, order=integers_first, data strided
result     expected [2., 4.]   got [2., 3.]
agree with the spec: numpy.ndarray.__setitem__:key, torch.Tensor.__setitem__:key
known      With an array or a mask in the key, data that is not contiguous is written as if it were.
           Seen in 3.3.1.
python reproducers/b0db4e.py

paddle 3.3.1 · paddle.Tensor.__setitem__ · wrong gradient · 3f8561 (known)
when       dtype=float64 or float16 or bfloat16 or complex64 or complex128, an array or a mask in
           the key
data [[2.], [3.]]   updates [[4.], [5.]]   cotangent [[1.], [1.]]   i [0]
with       data[:, i], access=write, order=integers_first, float64 data
d/updates  expected [[1.], [1.]]   got [[0.], [-9.25596043654237e+61]]
agree with the spec: torch.Tensor.__setitem__:key
known      With an array or a mask in the key, the gradient of the value is garbage in any dtype but
           float32. Seen in 3.3.1.
python reproducers/3f8561.py

paddle 3.3.1 · paddle.Tensor.__setitem__ · wrong value · 6e9168 (known)
when       access=fill, dtype=int64 or int32, a value that a narrower dtype cannot hold
data [2]   updates 384068711
with       data[()], order=integers_first, int32 data
result     expected [384068711]   got [384068704]
agree with the spec: mxnet.nd.NDArray.__setitem__, mxnet.np.ndarray.__setitem__,
           numpy.ndarray.__setitem__:key, torch.Tensor.__setitem__:key
known      A Python number passes through float32. Seen in 3.3.1.
python reproducers/6e9168.py

paddle 3.3.1 · paddle.Tensor.__setitem__ · wrong gradient · 732f53 (known)
when       access=write, an empty operand, updates that broadcast
data []   updates [2.]   cotangent []
with       data[()], order=integers_first
d/updates  expected [0.]   got [-107374180.]
agree with the spec: torch.Tensor.__setitem__:key
known      If nothing is written, the gradient of the value is left uninitialised. Seen in 3.3.1.
python reproducers/732f53.py

paddle 3.3.1 · paddle.Tensor.__getitem__ · crash · 119191 (known)
when       a negative step, an array or a mask in the key
data [[2.], [3.]]   i [0]
with       data[::-1, i], order=integers_first
result     expected [[3.], [2.]]
note       the process died: Segmentation fault
also in    paddle.Tensor.__setitem__
agree with the spec: mxnet.nd.NDArray.__getitem__, mxnet.np.ndarray.__getitem__,
           numpy.ndarray.__getitem__:key, tf.experimental.numpy.ndarray.__getitem__
known      An array or a mask beside a slice with a negative step reads and writes outside the data,
           and mostly ends the process. Seen in 3.3.1.
python reproducers/119191.py

paddle 3.3.1 · paddle.Tensor.__getitem__ · crash · 189583 (known)
when       an index array in the key, a Python list in the key, more index components than the data
           has axes
data [2.]
with       data[:, [1, 1, 2], [0], [0], [0], [0], [0]], order=integers_first
result     expected a result or an error
note       the process died: Aborted
also in    paddle.Tensor.__setitem__
known      Far more arrays than the data has axes overrun a buffer before their number is checked.
           Seen in 3.3.1.
python reproducers/189583.py

paddle 3.3.1 · paddle.Tensor.__setitem__ · rejects valid input · fb7b5d (known)
when       None in the key
data [2., 3.]   updates [[[4., 5.]]]
with       data[None, None], access=write, order=integers_first
result     expected [4., 5.]
error      ValueError: (InvalidArgument) The shape of tensor assigned value must match the shape of
           target shape: [1, 1, 2], but now shape is [1, 2, 1]. (at
           /paddle/paddle/phi/kernels/funcs/slice_utils.h:79)
agree with the spec: mxnet.nd.NDArray.__setitem__, mxnet.np.ndarray.__setitem__,
           numpy.ndarray.__setitem__:key, tf.Variable.__getitem__.assign,
           torch.Tensor.__setitem__:key
known      Beside other items, None puts its axis in the wrong place: in the result, the value or
           the gradient. Seen in 3.3.1.
python reproducers/fb7b5d.py

paddle 3.3.1 · paddle.Tensor.__setitem__ · gradient raises · 809558 (known)
when       access=write, data of rank 2 or more, updates that broadcast
data [[2., 3.]]   updates [[4.]]   cotangent [[1., 1.]]
with       data[:], order=integers_first
gradient   expected a gradient
error      ValueError: (InvalidArgument) Input dimension size should be equal to 2, but received
           dimension size is 1. [Hint: Expected arity(dims) == D, but received arity(dims):2 !=
           D:1.] (at /paddle/paddle/phi/kernels/funcs/eigen/common.h:31)
agree with the spec: torch.Tensor.__setitem__:key
known      The gradient of a value that broadcasts along its last axis raises. Seen in 3.3.1.
python reproducers/809558.py

paddle 3.3.1 · paddle.Tensor.__setitem__ · rejects valid input · a122e1 (known)
when       an empty operand, updates that broadcast, an index array in the key
data [2.]   updates 3.   i []
with       data[i], access=write, order=integers_first
result     expected [2.]
error      ValueError: (InvalidArgument) The pointer p_index is nullptr, please check whether the
           index tensor is valid and its data is correctly initialized. [Hint: p_index should not be
           null.] (at /paddle/paddle/phi/kernels/funcs/index_elementwise_u...
agree with the spec: mxnet.np.ndarray.__setitem__, numpy.ndarray.__setitem__:key,
           torch.Tensor.__setitem__:key
known      An index that selects nothing is taken for a missing one. Seen in 3.3.1.
python reproducers/a122e1.py

paddle 3.3.1 · paddle.Tensor.__setitem__ · rejects valid input · c23af9 (known)
when       access=write or fill, empty indices, updates that broadcast, a Python list in the key
data [2.]   updates 3.
with       data[[]], access=write, order=integers_first
result     expected [2.]
error      ValueError: (InvalidArgument) Index holds the wrong type, it holds [float64], but desires
           to be [int64]. [Hint: Expected index_type == phi::DataType::INT64 == true, but received
           index_type == phi::DataType::INT64:0 != true:1.] (at /paddle/p...
agree with the spec: mxnet.np.ndarray.__setitem__, numpy.ndarray.__setitem__:key,
           torch.Tensor.__setitem__:key
known      An empty list is read as float64, and refused as an index. Seen in 3.3.1.
python reproducers/c23af9.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.masked_select" name="paddle.masked_select" time="0.741237">
      <system-out>500 cases checked</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.masked_fill" name="paddle.masked_fill" time="1.287965">
      <system-out>600 cases checked

paddle 3.3.1 · paddle.masked_fill · wrong gradient · 573235 (known)
when       any input
data [2.]   updates 3.   cotangent [1.]   mask [True]
d/updates  expected 1.   got 0.
also in    paddle.Tensor.masked_fill_
agree with the spec: torch.masked_fill
known      A value that is a tensor gets no gradient. Seen in 3.3.1.
python reproducers/573235.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.masked_fill" name="paddle.Tensor.masked_fill_" time="0.685581">
      <system-out>150 cases checked

paddle 3.3.1 · paddle.masked_fill · wrong gradient · 573235 (known)
when       any input
data [2.]   updates 3.   cotangent [1.]   mask [True]
d/updates  expected 1.   got 0.
also in    paddle.Tensor.masked_fill_
agree with the spec: torch.masked_fill
known      A value that is a tensor gets no gradient. Seen in 3.3.1.
python reproducers/573235.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.masked_fill" name="paddle.masked_fill:scalar" time="0.410179">
      <system-out>150 cases checked</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.masked_scatter" name="paddle.masked_scatter" time="3.522679">
      <system-out>600 cases checked

paddle 3.3.1 · paddle.masked_scatter · accepts invalid input · 6d50dd (known)
when       updates or weights whose shape does not match
data [2., 3., 4.]   updates [5., 6.]   mask True
result     expected an error   got [5., 6., inf]
note       no error was raised
also in    paddle.Tensor.masked_scatter_
known      With a mask that broadcasts, a value that is too short is accepted, and read past its
           end. Seen in 3.3.1.
python reproducers/6d50dd.py

paddle 3.3.1 · paddle.masked_scatter · crash · a30684 (known)
when       a mask that is all false
data [2.]   updates []   mask [False]
result     expected [2.]
note       the process died: Segmentation fault
also in    paddle.Tensor.masked_scatter_
agree with the spec: torch.masked_scatter
known      An empty value ends the process, and empty data raises in place. Seen in 3.3.1.
python reproducers/a30684.py

paddle 3.3.1 · paddle.masked_scatter · refuses a documented dtype · b1d1b5 (known)
when       dtype=float16 or bfloat16
data [2.]   updates 3.   mask [True]
with       float16 data
result     expected [3.]
error      RuntimeError: (NotFound) The kernel with key (CPU, Undefined(AnyLayout), float16) of
           kernel `where` is not registered. Selected wrong DataType `float16`. Paddle support
           following DataTypes: int32, int64, float64, complex128, float32, comple...
also in    paddle.Tensor.masked_scatter_
agree with the spec: torch.masked_scatter
known      The docs list float16 and bfloat16, for which the CPU has no kernel. Seen in 3.3.1.
python reproducers/b1d1b5.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.masked_scatter" name="paddle.Tensor.masked_scatter_" time="2.495934">
      <system-out>150 cases checked

paddle 3.3.1 · paddle.masked_scatter · accepts invalid input · 6d50dd (known)
when       updates or weights whose shape does not match
data [2., 3., 4.]   updates [5., 6.]   mask True
result     expected an error   got [5., 6., inf]
note       no error was raised
also in    paddle.Tensor.masked_scatter_
known      With a mask that broadcasts, a value that is too short is accepted, and read past its
           end. Seen in 3.3.1.
python reproducers/6d50dd.py

paddle 3.3.1 · paddle.masked_scatter · crash · a30684 (known)
when       a mask that is all false
data [2.]   updates []   mask [False]
result     expected [2.]
note       the process died: Segmentation fault
also in    paddle.Tensor.masked_scatter_
agree with the spec: torch.masked_scatter
known      An empty value ends the process, and empty data raises in place. Seen in 3.3.1.
python reproducers/a30684.py

paddle 3.3.1 · paddle.masked_scatter · refuses a documented dtype · b1d1b5 (known)
when       dtype=float16 or bfloat16
data [2.]   updates 3.   mask [True]
with       float16 data
result     expected [3.]
error      RuntimeError: (NotFound) The kernel with key (CPU, Undefined(AnyLayout), float16) of
           kernel `where` is not registered. Selected wrong DataType `float16`. Paddle support
           following DataTypes: int32, int64, float64, complex128, float32, comple...
also in    paddle.Tensor.masked_scatter_
agree with the spec: torch.masked_scatter
known      The docs list float16 and bfloat16, for which the CPU has no kernel. Seen in 3.3.1.
python reproducers/b1d1b5.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.embedding" name="paddle.nn.functional.embedding" time="3.921332">
      <system-out>600 cases checked

paddle 3.3.1 · paddle.nn.functional.embedding · wrong gradient · fbb80d (known)
when       sparse=True, an index that is the padding_idx
data [[2.]]   indices [0]   cotangent [[1.]]
with       padding_idx=0, padding=zeros
d/data     expected [[0.]]   got [[1.]]
known      The sparse gradient includes the padding. Seen in 3.3.1.
python reproducers/fbb80d.py

paddle 3.3.1 · paddle.nn.functional.embedding · accepts invalid input · 3a4a86 (known)
when       dtype=float32 or float64 or float16 or bfloat16 or int8 or complex64 or complex128, a
           negative index
data [[2.]]   indices [-1]
with       padding=zeros
result     expected an error   got [[inf]]
note       no error was raised
known      The id -1 is taken for "no padding_idx", so the memory before the table is read, although
           the docs promise an error. Seen in 3.3.1.
python reproducers/3a4a86.py

paddle 3.3.1 · paddle.nn.functional.embedding · crash · f7387a (known)
when       dtype=float32 or float64 or float16 or bfloat16 or int8 or complex64 or complex128, an
           out-of-bounds index, a padding_idx
data [[2.], [3.]]   indices [-4294967297]
with       padding_idx=0, padding=zeros
result     expected a result or an error
note       the process died: Segmentation fault
known      With a padding_idx the ids are not checked, so memory outside the table is read. Seen in
           3.3.1.
python reproducers/f7387a.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.segment_reduce" name="paddle.geometric.segment" time="4.081192">
      <system-out>1,200 cases checked

paddle 3.3.1 · paddle.geometric.segment · wrong gradient · 262952 (known)
when       reduce=max or min, a tie
data [2., 2.]   cotangent [1.]   ids [0, 0]
with       reduce=max, boundaries=ids, empty_segments=zero
d/data     expected [0.5, 0.5]   got [1., 1.]
note       tied elements may split their gradient in any way that adds up to 1
agree with the spec: tf.math.segment, torch.segment_reduce
known      Each of several tied elements gets the whole gradient. Seen in 3.3.1.
python reproducers/262952.py

paddle 3.3.1 · paddle.geometric.segment · crash · 243d48 (known)
when       an empty operand
data []   ids []
with       reduce=add, boundaries=ids, empty_segments=zero
result     expected []
note       the process died: Segmentation fault
agree with the spec: tf.math.segment, torch.segment_reduce
known      Empty data ends the process. Seen in 3.3.1.
python reproducers/243d48.py</system-out>
    </testcase>
    <testcase classname="paddle.cpu.eager.program" name="paddle.program" time="1.596092">
      <system-out>800 cases checked

paddle 3.3.1 · paddle.program · wrong gradient · 8b1e99 (known)
when       dtype=float64, a write with index arrays, a write to an operand, the step add_at
cotangent [1., 1.]   a [1., 2.]   i2 [0, 1]
program    a[i2] += -2
           return a
with       float64 a
d/a        expected [1., 1.]   got [0., -9.25596043654237e+61]
agree with the spec: torch.program
known      With an array in the key, the gradient of an assigned value is garbage in any dtype but
           float32. Seen in 3.3.1.
python reproducers/8b1e99.py

paddle 3.3.1 · paddle.program · gradient raises · 4eae80 (known)
when       a write to an operand, the step assign
cotangent [[1., 1., 1.], [1., 1., 1.]]   x [[1., 2., 3.], [4., 5., 6.]]   v [[7., 8., 9.]]
program    x[...] = v
           return x
gradient   expected a gradient
error      ValueError: (InvalidArgument) Input dimension size should be equal to 2, but received
           dimension size is 1. [Hint: Expected arity(dims) == D, but received arity(dims):2 !=
           D:1.] (at /paddle/paddle/phi/kernels/funcs/eigen/common.h:31)
agree with the spec: torch.program
known      An assignment to `...` of a value that broadcasts has no working gradient. Seen in 3.3.1.
python reproducers/4eae80.py</system-out>
    </testcase>
  </testsuite>
  <testsuite name="mxnet 1.9.1" tests="22" failures="0" errors="0" skipped="4" time="99.576">
    <properties>
      <property name="seed" value="0" />
    </properties>
    <testcase classname="mxnet.cpu.eager.take" name="mxnet.nd.take" time="4.265009">
      <system-out>1,200 cases checked

mxnet 1.9.1 · mxnet.nd.take · wrong gradient · 9d24bd (known)
when       mode=clip or wrap, an index beyond 32 bits
data [2., 3.]   indices [2147483648]   cotangent [1.]
with       mode=clip
d/data     expected [0., 1.]   got [1., 0.]
also in    mxnet.np.take
agree with the spec: paddle.take, tf.experimental.numpy.take
known      The backward pass cuts an int64 index to 32 bits before it clips or wraps it. Seen in
           1.9.1.
python reproducers/9d24bd.py

mxnet 1.9.1 · mxnet.nd.take · crash · 4909b2 (known)
when       index_dtype=uint8, an index past the end, an empty indexed axis
data []   indices [1]
with       uint8 indices
result     expected a result or an error
note       the process died: Floating point exception
also in    mxnet.nd.take:out, mxnet.np.take
known      The bounds check casts the last valid index, -1, to uint8. An index into an empty axis
           passes it, and the process dies. Seen in 1.9.1, 2.0.0beta1.
python reproducers/4909b2.py

mxnet 1.9.1 · mxnet.nd.take · rejects valid input · be2619 (known)
when       mode=raise, index_dtype=int8, an operand or an axis of 128 or more elements
data [1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (129,)&gt;   indices [0]
with       int8 indices
result     expected [1.]
error      MXNetError: Traceback (most recent call last): File
           "../src/operator/tensor/indexing_op.cc", line 357 MXNetError: Check failed: is_valid:
           take operator contains indices out of bound
also in    mxnet.nd.take:out, mxnet.np.take
agree with the spec: numpy.ndarray.__getitem__:axis, numpy.take
known      The bounds check casts the length of the axis to the dtype of the index, and so refuses
           valid 8-bit indices. Seen in 1.9.1, 2.0.0beta1.
python reproducers/be2619.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.take" name="mxnet.nd.take:out" time="2.553746">
      <system-out>300 cases checked

mxnet 1.9.1 · mxnet.nd.take · crash · 4909b2 (known)
when       index_dtype=uint8, an index past the end, an empty indexed axis
data []   indices [1]
with       uint8 indices
result     expected a result or an error
note       the process died: Floating point exception
also in    mxnet.nd.take:out, mxnet.np.take
known      The bounds check casts the last valid index, -1, to uint8. An index into an empty axis
           passes it, and the process dies. Seen in 1.9.1, 2.0.0beta1.
python reproducers/4909b2.py

mxnet 1.9.1 · mxnet.nd.take · rejects valid input · be2619 (known)
when       mode=raise, index_dtype=int8, an operand or an axis of 128 or more elements
data [1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (129,)&gt;   indices [0]
with       int8 indices
result     expected [1.]
error      MXNetError: Traceback (most recent call last): File
           "../src/operator/tensor/indexing_op.cc", line 357 MXNetError: Check failed: is_valid:
           take operator contains indices out of bound
also in    mxnet.nd.take:out, mxnet.np.take
agree with the spec: numpy.ndarray.__getitem__:axis, numpy.take
known      The bounds check casts the length of the axis to the dtype of the index, and so refuses
           valid 8-bit indices. Seen in 1.9.1, 2.0.0beta1.
python reproducers/be2619.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.take" name="mxnet.np.take" time="5.900922">
      <system-out>1,200 cases checked

mxnet 1.9.1 · mxnet.np.take · wrong gradient · 1f0dd7 (known)
when       axis=None, an empty operand
data [2.]   indices []   cotangent []
with       axis=None
d/data     expected [0.]   got [-107374180.]
agree with the spec: paddle.gather, paddle.index_select, paddle.take, tf.experimental.numpy.take,
           tf.gather, torch.index_select, torch.take
known      With axis=None and nothing to take, the backward pass returns early and the gradient is
           uninitialised memory. Seen in 1.9.1.
python reproducers/1f0dd7.py

mxnet 1.9.1 · mxnet.nd.take · wrong gradient · 9d24bd (known)
when       mode=clip or wrap, an index beyond 32 bits
data [2., 3.]   indices [2147483648]   cotangent [1.]
with       mode=clip
d/data     expected [0., 1.]   got [1., 0.]
also in    mxnet.np.take
agree with the spec: paddle.take, tf.experimental.numpy.take
known      The backward pass cuts an int64 index to 32 bits before it clips or wraps it. Seen in
           1.9.1.
python reproducers/9d24bd.py

mxnet 1.9.1 · mxnet.nd.take · crash · 4909b2 (known)
when       index_dtype=uint8, an index past the end, an empty indexed axis
data []   indices [1]
with       uint8 indices
result     expected a result or an error
note       the process died: Floating point exception
also in    mxnet.nd.take:out, mxnet.np.take
known      The bounds check casts the last valid index, -1, to uint8. An index into an empty axis
           passes it, and the process dies. Seen in 1.9.1, 2.0.0beta1.
python reproducers/4909b2.py

mxnet 1.9.1 · mxnet.np.take · rejects valid input · 5038ab (known)
when       mode=raise, a negative index
data [2.]   indices [-1]
result     expected [2.]
error      MXNetError: Traceback (most recent call last): File
           "../src/operator/tensor/indexing_op.cc", line 357 MXNetError: Check failed: is_valid:
           take operator contains indices out of bound
agree with the spec: numpy.ndarray.__getitem__:axis, numpy.take, paddle.take
known      Its docs equate it with NumPy's take and with a subscript, but it refuses a negative
           index. Seen in 1.9.1, 2.0.0beta1.
python reproducers/5038ab.py

mxnet 1.9.1 · mxnet.nd.take · rejects valid input · be2619 (known)
when       mode=raise, index_dtype=int8, an operand or an axis of 128 or more elements
data [1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., ... &lt;shape (129,)&gt;   indices [0]
with       int8 indices
result     expected [1.]
error      MXNetError: Traceback (most recent call last): File
           "../src/operator/tensor/indexing_op.cc", line 357 MXNetError: Check failed: is_valid:
           take operator contains indices out of bound
also in    mxnet.nd.take:out, mxnet.np.take
agree with the spec: numpy.ndarray.__getitem__:axis, numpy.take
known      The bounds check casts the length of the axis to the dtype of the index, and so refuses
           valid 8-bit indices. Seen in 1.9.1, 2.0.0beta1.
python reproducers/be2619.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.take_along_axis" name="mxnet.nd.pick" time="2.024836">
      <system-out>1,200 cases checked

mxnet 1.9.1 · mxnet.nd.pick · wrong value · dc0b27 (known)
when       an index beyond 32 bits
data [2., 3.]   indices [-4294967294]
with       mode=clip
result     expected [2.]   got [3.]
known      An int64 index is cut to 32 bits before it is clipped or wrapped. Seen in 1.9.1.
python reproducers/dc0b27.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.gather_nd" name="mxnet.nd.gather_nd" time="4.338154">
      <system-out>1,200 cases checked

mxnet 1.9.1 · mxnet.nd.gather_nd · gradient crashes · 1b7b43 (known)
when       a negative index
data [2.]   indices [[-1]]   cotangent [1.]
with       index_axis=0
gradient   expected a gradient or an error
note       the process died: Segmentation fault
also in    mxnet.nd.gather_nd:float_indices
agree with the spec: torch.Tensor.__getitem__
known      The forward pass wraps a negative index, and the backward pass uses it as it is: a wrong
           gradient, or corrupt memory. Seen in 1.9.1, 2.0.0beta1.
python reproducers/1b7b43.py

mxnet 1.9.1 · mxnet.nd.gather_nd · crash · b09044 (known)
when       tuples of length 0
data [2.]   indices &lt;empty, shape (0, 1)&gt;
with       index_axis=0
result     expected [[2.]]
note       the process died: Floating point exception
also in    mxnet.nd.gather_nd:float_indices, mxnet.nd.scatter_nd, mxnet.nd.scatter_nd:float_indices
agree with the spec: paddle.gather_nd, tf.gather_nd
known      Its docs allow tuples of any length up to the rank, but with length 0 it divides by zero
           and the process dies. Seen in 1.9.1, 2.0.0beta1.
python reproducers/b09044.py

mxnet 1.9.1 · mxnet.nd.gather_nd · rejects valid input · 85b43f (known)
when       empty data
data []   indices &lt;empty, shape (1, 0)&gt;
with       index_axis=0
result     expected []
error      IndexError: Traceback (most recent call last): File
           "../src/operator/tensor/indexing_op.cc", line 454 IndexError: index 0 is out of bounds
           for axis 0 with size 0
also in    mxnet.nd.gather_nd:float_indices, mxnet.nd.scatter_nd, mxnet.nd.scatter_nd:float_indices
agree with the spec: numpy.ndarray.__getitem__, paddle.gather_nd, tf.gather_nd,
           torch.Tensor.__getitem__
known      The bounds check of gather_nd, which is also the gradient of scatter_nd, looks at an
           index 0 that is not there when the indices are empty. Seen in 1.9.1, 2.0.0beta1.
python reproducers/85b43f.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.scatter_nd" name="mxnet.nd.scatter_nd" time="3.029169">
      <system-out>1,200 cases checked

mxnet 1.9.1 · mxnet.nd.gather_nd · crash · b09044 (known)
when       tuples of length 0
data [2.]   indices &lt;empty, shape (0, 1)&gt;
with       index_axis=0
result     expected [[2.]]
note       the process died: Floating point exception
also in    mxnet.nd.gather_nd:float_indices, mxnet.nd.scatter_nd, mxnet.nd.scatter_nd:float_indices
agree with the spec: paddle.gather_nd, tf.gather_nd
known      Its docs allow tuples of any length up to the rank, but with length 0 it divides by zero
           and the process dies. Seen in 1.9.1, 2.0.0beta1.
python reproducers/b09044.py

mxnet 1.9.1 · mxnet.nd.gather_nd · rejects valid input · 85b43f (known)
when       empty data
data []   indices &lt;empty, shape (1, 0)&gt;
with       index_axis=0
result     expected []
error      IndexError: Traceback (most recent call last): File
           "../src/operator/tensor/indexing_op.cc", line 454 IndexError: index 0 is out of bounds
           for axis 0 with size 0
also in    mxnet.nd.gather_nd:float_indices, mxnet.nd.scatter_nd, mxnet.nd.scatter_nd:float_indices
agree with the spec: numpy.ndarray.__getitem__, paddle.gather_nd, tf.gather_nd,
           torch.Tensor.__getitem__
known      The bounds check of gather_nd, which is also the gradient of scatter_nd, looks at an
           index 0 that is not there when the indices are empty. Seen in 1.9.1, 2.0.0beta1.
python reproducers/85b43f.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.scatter" name="mxnet.nd.contrib.index_copy" time="2.358912">
      <system-out>1,200 cases checked

mxnet 1.9.1 · mxnet.nd.contrib.index_copy · crash · 35b4da (known)
when       an empty operand
data [2.]   indices []   updates []
result     expected [2.]
note       the process died: Floating point exception
agree with the spec: numpy.ndarray.__setitem__:axis, numpy.put, paddle.scatter, tf.Variable.scatter,
           torch.index_copy, torch.put
known      With nothing to copy it divides by zero, and the process dies. Seen in 1.9.1, 2.0.0beta1.
python reproducers/35b4da.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.scatter_nd" name="mxnet.npx.index_add" time="0.000038">
      <skipped message="needs mxnet&gt;=2" />
      <system-out>0 cases checked</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.scatter_nd" name="mxnet.npx.index_update" time="0.000028">
      <skipped message="needs mxnet&gt;=2" />
      <system-out>0 cases checked</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.scatter" name="mxnet.npx.index_add:rows" time="0.000023">
      <skipped message="needs mxnet&gt;=2" />
      <system-out>0 cases checked</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.scatter" name="mxnet.npx.index_update:rows" time="0.000022">
      <skipped message="needs mxnet&gt;=2" />
      <system-out>0 cases checked</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.take" name="mxnet.nd.take:float_indices" time="1.213816">
      <system-out>300 cases checked</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.take_along_axis" name="mxnet.nd.pick:float_indices" time="0.642728">
      <system-out>300 cases checked</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.gather_nd" name="mxnet.nd.gather_nd:float_indices" time="3.261793">
      <system-out>300 cases checked

mxnet 1.9.1 · mxnet.nd.gather_nd · gradient crashes · 1b7b43 (known)
when       a negative index
data [2.]   indices [[-1]]   cotangent [1.]
with       index_axis=0
gradient   expected a gradient or an error
note       the process died: Segmentation fault
also in    mxnet.nd.gather_nd:float_indices
agree with the spec: torch.Tensor.__getitem__
known      The forward pass wraps a negative index, and the backward pass uses it as it is: a wrong
           gradient, or corrupt memory. Seen in 1.9.1, 2.0.0beta1.
python reproducers/1b7b43.py

mxnet 1.9.1 · mxnet.nd.gather_nd · crash · b09044 (known)
when       tuples of length 0
data [2.]   indices &lt;empty, shape (0, 1)&gt;
with       index_axis=0
result     expected [[2.]]
note       the process died: Floating point exception
also in    mxnet.nd.gather_nd:float_indices, mxnet.nd.scatter_nd, mxnet.nd.scatter_nd:float_indices
agree with the spec: paddle.gather_nd, tf.gather_nd
known      Its docs allow tuples of any length up to the rank, but with length 0 it divides by zero
           and the process dies. Seen in 1.9.1, 2.0.0beta1.
python reproducers/b09044.py

mxnet 1.9.1 · mxnet.nd.gather_nd · rejects valid input · 85b43f (known)
when       empty data
data []   indices &lt;empty, shape (1, 0)&gt;
with       index_axis=0
result     expected []
error      IndexError: Traceback (most recent call last): File
           "../src/operator/tensor/indexing_op.cc", line 454 IndexError: index 0 is out of bounds
           for axis 0 with size 0
also in    mxnet.nd.gather_nd:float_indices, mxnet.nd.scatter_nd, mxnet.nd.scatter_nd:float_indices
agree with the spec: numpy.ndarray.__getitem__, paddle.gather_nd, tf.gather_nd,
           torch.Tensor.__getitem__
known      The bounds check of gather_nd, which is also the gradient of scatter_nd, looks at an
           index 0 that is not there when the indices are empty. Seen in 1.9.1, 2.0.0beta1.
python reproducers/85b43f.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.scatter_nd" name="mxnet.nd.scatter_nd:float_indices" time="1.996183">
      <system-out>300 cases checked

mxnet 1.9.1 · mxnet.nd.gather_nd · crash · b09044 (known)
when       tuples of length 0
data [2.]   indices &lt;empty, shape (0, 1)&gt;
with       index_axis=0
result     expected [[2.]]
note       the process died: Floating point exception
also in    mxnet.nd.gather_nd:float_indices, mxnet.nd.scatter_nd, mxnet.nd.scatter_nd:float_indices
agree with the spec: paddle.gather_nd, tf.gather_nd
known      Its docs allow tuples of any length up to the rank, but with length 0 it divides by zero
           and the process dies. Seen in 1.9.1, 2.0.0beta1.
python reproducers/b09044.py

mxnet 1.9.1 · mxnet.nd.gather_nd · rejects valid input · 85b43f (known)
when       empty data
data []   indices &lt;empty, shape (1, 0)&gt;
with       index_axis=0
result     expected []
error      IndexError: Traceback (most recent call last): File
           "../src/operator/tensor/indexing_op.cc", line 454 IndexError: index 0 is out of bounds
           for axis 0 with size 0
also in    mxnet.nd.gather_nd:float_indices, mxnet.nd.scatter_nd, mxnet.nd.scatter_nd:float_indices
agree with the spec: numpy.ndarray.__getitem__, paddle.gather_nd, tf.gather_nd,
           torch.Tensor.__getitem__
known      The bounds check of gather_nd, which is also the gradient of scatter_nd, looks at an
           index 0 that is not there when the indices are empty. Seen in 1.9.1, 2.0.0beta1.
python reproducers/85b43f.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.subscript" name="mxnet.nd.NDArray.__getitem__" time="11.478180">
      <system-out>1,200 cases checked

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · wrong gradient · 6775c3 (known)
when       a negative index
data [2.]   cotangent [1.]   i [-1]
with       data[i]
d/data     expected [1.]   got [0.]
also in    mxnet.np.ndarray.__getitem__
agree with the spec: paddle.Tensor.__getitem__, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      The gradient of gather_nd does not count a negative index from the end. Seen in 1.9.1.
python reproducers/6775c3.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · wrong shape · 579ebc (known)
when       None in the key, an index array in the key
data [2.]   i [0, 0]
with       data[i, None]
result     expected [[2.], [2.]]   got [[2., 2.]]
note       expected shape (2, 1), got (1, 2)
also in    mxnet.nd.NDArray.__setitem__, mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.experimental.numpy.ndarray.__getitem__, torch.Tensor.__getitem__:key
known      With None in the key, the new axis of an advanced subscript is put in the wrong place.
           Seen in 1.9.1.
python reproducers/579ebc.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · wrong shape · 83c05b (known)
when       a 0-d result or update, ... in the key
data [2.]
with       data[0, ...]
result     expected 2.   got [2.]
note       expected shape (), got (1,)
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.Tensor.__getitem__, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      With ... in the key, a 0-d result has shape (1,). Seen in 1.9.1.
python reproducers/83c05b.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · wrong shape · ceb1cb (known)
when       ... in the key, arrays that only an integer or an empty ... moves to the front
data [[[2.]]]   i [0, 0]
with       data[:, i, ..., 0]
result     expected [[2.], [2.]]   got [[2., 2.]]
note       expected shape (2, 1), got (1, 2)
also in    mxnet.nd.NDArray.__setitem__, mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key
known      An empty ... does not part two arrays, so their axis is not moved to the front as in
           NumPy. Seen in 1.9.1.
python reproducers/ceb1cb.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · accepts invalid input · f12e8e (known)
when       an index beyond 32 bits
data [2., 3., 4.]   i [4294967298]
with       data[i]
result     expected an error   got [4.]
note       no error was raised
also in    mxnet.np.ndarray.__getitem__
known      An index is cut to 32 bits, so one that is far outside can act as a valid one. Seen in
           1.9.1.
python reproducers/f12e8e.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · rejects valid input · a1a41d (known)
when       a single index or tuple with no axis of its own
data [2.]   i 0
with       data[i]
result     expected 2.
error      AttributeError: 'NDArray' object has no attribute 'item'
also in    mxnet.nd.NDArray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.Tensor.__getitem__, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      A 0-d NDArray is refused as an index. Seen in 1.9.1.
python reproducers/a1a41d.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · rejects valid input · e031d0 (known)
when       a slice that selects nothing
data [2.]
with       data[1:0]
result     expected []
error      MXNetError: Traceback (most recent call last): File "../src/ndarray/ndarray.cc", line 284
           MXNetError: Check failed: begin &lt;= end (1 vs. 0) : Invalid slicing range [1, 0)
also in    mxnet.nd.NDArray.__setitem__, mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.Tensor.__getitem__, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      In the operators behind a subscript, a length of 0 still means "unknown" or "keep this
           axis", so much that is empty raises. Seen in 1.9.1.
python reproducers/e031d0.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · rejects valid input · eb1038 (known)
when       dtype=float32, data of rank 2 or more, a slice bound outside its axis
data [[2., 3.], [4., 5.]]
with       data[-3:, 1:]
result     expected [[3.], [5.]]
error      MXNetError: MXNetError: could not construct a sub-memory
also in    mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.Tensor.__getitem__, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      A slice bound before the start reaches oneDNN as it is, which refuses it. Seen in 1.9.1.
python reproducers/eb1038.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.subscript" name="mxnet.nd.NDArray.__setitem__" time="18.286113">
      <system-out>1,680 cases checked

mxnet 1.9.1 · mxnet.nd.NDArray.__setitem__ · wrong value · ceddaf (known)
when       a negative index
data [2.]   updates [3.]   i [-1]
with       data[i], access=write
result     expected [3.]   got [2.]
also in    mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__setitem__:key, paddle.Tensor.__setitem__,
           torch.Tensor.__setitem__:key
known      Beside or in an array, a negative index does not count from the end, so the write lands
           outside the data. Seen in 1.9.1.
python reproducers/ceddaf.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · wrong shape · 579ebc (known)
when       None in the key, an index array in the key
data [2.]   i [0, 0]
with       data[i, None]
result     expected [[2.], [2.]]   got [[2., 2.]]
note       expected shape (2, 1), got (1, 2)
also in    mxnet.nd.NDArray.__setitem__, mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.experimental.numpy.ndarray.__getitem__, torch.Tensor.__getitem__:key
known      With None in the key, the new axis of an advanced subscript is put in the wrong place.
           Seen in 1.9.1.
python reproducers/579ebc.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · wrong shape · ceb1cb (known)
when       ... in the key, arrays that only an integer or an empty ... moves to the front
data [[[2.]]]   i [0, 0]
with       data[:, i, ..., 0]
result     expected [[2.], [2.]]   got [[2., 2.]]
note       expected shape (2, 1), got (1, 2)
also in    mxnet.nd.NDArray.__setitem__, mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key
known      An empty ... does not part two arrays, so their axis is not moved to the front as in
           NumPy. Seen in 1.9.1.
python reproducers/ceb1cb.py

mxnet 1.9.1 · mxnet.nd.NDArray.__setitem__ · wrong value · 268a1b (known)
when       access=fill, a negative zero
data [2.]   updates -0.
with       data[:]
result     expected [-0.]   got [0.]
also in    mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__setitem__:key, paddle.Tensor.__setitem__,
           torch.Tensor.__setitem__:key
known      A Python number reaches the operator as a float in text, which loses the sign of a zero
           and the last bits of a 64-bit value. Seen in 1.9.1.
python reproducers/268a1b.py

mxnet 1.9.1 · mxnet.nd.NDArray.__setitem__ · writes out of bounds · 941aa4 (known)
when       an out-of-bounds index
data [2.]   updates [3.]   i [4]
with       data[i], access=write
data       expected no write outside the operands
note       the call wrote beside its data
also in    mxnet.np.ndarray.__setitem__
known      An array of indices is not checked, so the write lands outside the data. Seen in 1.9.1.
python reproducers/941aa4.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · rejects valid input · a1a41d (known)
when       a single index or tuple with no axis of its own
data [2.]   i 0
with       data[i]
result     expected 2.
error      AttributeError: 'NDArray' object has no attribute 'item'
also in    mxnet.nd.NDArray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.Tensor.__getitem__, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      A 0-d NDArray is refused as an index. Seen in 1.9.1.
python reproducers/a1a41d.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · rejects valid input · e031d0 (known)
when       a slice that selects nothing
data [2.]
with       data[1:0]
result     expected []
error      MXNetError: Traceback (most recent call last): File "../src/ndarray/ndarray.cc", line 284
           MXNetError: Check failed: begin &lt;= end (1 vs. 0) : Invalid slicing range [1, 0)
also in    mxnet.nd.NDArray.__setitem__, mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.Tensor.__getitem__, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      In the operators behind a subscript, a length of 0 still means "unknown" or "keep this
           axis", so much that is empty raises. Seen in 1.9.1.
python reproducers/e031d0.py

mxnet 1.9.1 · mxnet.nd.NDArray.__setitem__ · rejects valid input · 8d4447 (known)
when       access=write, data of rank 2 or more, updates with fewer axes that broadcast, None in the
           key
data [[[2.], [3.]]]   updates [[[4.]], [[5.]]]
with       data[:, :, None]
result     expected [[[4.], [5.]]]
error      ValueError: operands could not be broadcast together with remapped
           shapes[original-&gt;remapped]: (2, 1, 1) and requested shape (1, 2, 1)
also in    mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__setitem__:key, paddle.Tensor.__setitem__,
           torch.Tensor.__setitem__:key
known      With None in the key, a value that broadcasts is lined up with the wrong axes. Seen in
           1.9.1.
python reproducers/8d4447.py

mxnet 1.9.1 · mxnet.nd.NDArray.__setitem__ · rejects valid input · 520ffd (known)
when       access=fill, dtype=float64, a subnormal value
data [2.]   updates 5.562684646268003e-309
with       data[:], float64 data
result     expected [5.562684646268003e-309]
error      MXNetError: MXNetError: Out of range value for value, value='5.562684646268003e-309', in
           operator _full(name="", dtype="float64", value="5.562684646268003e-309", ctx="cpu(0)",
           shape="(1,)")
also in    mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__setitem__:key, paddle.Tensor.__setitem__,
           torch.Tensor.__setitem__:key
known      A subnormal Python number is refused as out of range. The parser does not clear errno, so
           a later infinity can be refused too. Seen in 1.9.1.
python reproducers/520ffd.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.subscript" name="mxnet.np.ndarray.__getitem__" time="12.363644">
      <system-out>1,200 cases checked

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · wrong gradient · 6775c3 (known)
when       a negative index
data [2.]   cotangent [1.]   i [-1]
with       data[i]
d/data     expected [1.]   got [0.]
also in    mxnet.np.ndarray.__getitem__
agree with the spec: paddle.Tensor.__getitem__, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      The gradient of gather_nd does not count a negative index from the end. Seen in 1.9.1.
python reproducers/6775c3.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · wrong shape · 579ebc (known)
when       None in the key, an index array in the key
data [2.]   i [0, 0]
with       data[i, None]
result     expected [[2.], [2.]]   got [[2., 2.]]
note       expected shape (2, 1), got (1, 2)
also in    mxnet.nd.NDArray.__setitem__, mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.experimental.numpy.ndarray.__getitem__, torch.Tensor.__getitem__:key
known      With None in the key, the new axis of an advanced subscript is put in the wrong place.
           Seen in 1.9.1.
python reproducers/579ebc.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · wrong shape · ceb1cb (known)
when       ... in the key, arrays that only an integer or an empty ... moves to the front
data [[[2.]]]   i [0, 0]
with       data[:, i, ..., 0]
result     expected [[2.], [2.]]   got [[2., 2.]]
note       expected shape (2, 1), got (1, 2)
also in    mxnet.nd.NDArray.__setitem__, mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key
known      An empty ... does not part two arrays, so their axis is not moved to the front as in
           NumPy. Seen in 1.9.1.
python reproducers/ceb1cb.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · accepts invalid input · f12e8e (known)
when       an index beyond 32 bits
data [2., 3., 4.]   i [4294967298]
with       data[i]
result     expected an error   got [4.]
note       no error was raised
also in    mxnet.np.ndarray.__getitem__
known      An index is cut to 32 bits, so one that is far outside can act as a valid one. Seen in
           1.9.1.
python reproducers/f12e8e.py

mxnet 1.9.1 · mxnet.np.ndarray.__getitem__ · crash · 4d0ae8 (known)
when       an empty operand, a mask in the key
data []   mask []
with       data[mask]
result     expected []
note       the process died: Segmentation fault
also in    mxnet.nd.contrib.boolean_mask
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.Tensor.__getitem__, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      A mask of length 0 ends the process. Seen in 1.9.1.
python reproducers/4d0ae8.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · rejects valid input · e031d0 (known)
when       a slice that selects nothing
data [2.]
with       data[1:0]
result     expected []
error      MXNetError: Traceback (most recent call last): File "../src/ndarray/ndarray.cc", line 284
           MXNetError: Check failed: begin &lt;= end (1 vs. 0) : Invalid slicing range [1, 0)
also in    mxnet.nd.NDArray.__setitem__, mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.Tensor.__getitem__, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      In the operators behind a subscript, a length of 0 still means "unknown" or "keep this
           axis", so much that is empty raises. Seen in 1.9.1.
python reproducers/e031d0.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · rejects valid input · eb1038 (known)
when       dtype=float32, data of rank 2 or more, a slice bound outside its axis
data [[2., 3.], [4., 5.]]
with       data[-3:, 1:]
result     expected [[3.], [5.]]
error      MXNetError: MXNetError: could not construct a sub-memory
also in    mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.Tensor.__getitem__, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      A slice bound before the start reaches oneDNN as it is, which refuses it. Seen in 1.9.1.
python reproducers/eb1038.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.subscript" name="mxnet.np.ndarray.__setitem__" time="17.616372">
      <system-out>1,680 cases checked

mxnet 1.9.1 · mxnet.nd.NDArray.__setitem__ · wrong value · ceddaf (known)
when       a negative index
data [2.]   updates [3.]   i [-1]
with       data[i], access=write
result     expected [3.]   got [2.]
also in    mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__setitem__:key, paddle.Tensor.__setitem__,
           torch.Tensor.__setitem__:key
known      Beside or in an array, a negative index does not count from the end, so the write lands
           outside the data. Seen in 1.9.1.
python reproducers/ceddaf.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · wrong shape · 579ebc (known)
when       None in the key, an index array in the key
data [2.]   i [0, 0]
with       data[i, None]
result     expected [[2.], [2.]]   got [[2., 2.]]
note       expected shape (2, 1), got (1, 2)
also in    mxnet.nd.NDArray.__setitem__, mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.experimental.numpy.ndarray.__getitem__, torch.Tensor.__getitem__:key
known      With None in the key, the new axis of an advanced subscript is put in the wrong place.
           Seen in 1.9.1.
python reproducers/579ebc.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · wrong shape · ceb1cb (known)
when       ... in the key, arrays that only an integer or an empty ... moves to the front
data [[[2.]]]   i [0, 0]
with       data[:, i, ..., 0]
result     expected [[2.], [2.]]   got [[2., 2.]]
note       expected shape (2, 1), got (1, 2)
also in    mxnet.nd.NDArray.__setitem__, mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key
known      An empty ... does not part two arrays, so their axis is not moved to the front as in
           NumPy. Seen in 1.9.1.
python reproducers/ceb1cb.py

mxnet 1.9.1 · mxnet.nd.NDArray.__setitem__ · wrong value · 268a1b (known)
when       access=fill, a negative zero
data [2.]   updates -0.
with       data[:]
result     expected [-0.]   got [0.]
also in    mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__setitem__:key, paddle.Tensor.__setitem__,
           torch.Tensor.__setitem__:key
known      A Python number reaches the operator as a float in text, which loses the sign of a zero
           and the last bits of a 64-bit value. Seen in 1.9.1.
python reproducers/268a1b.py

mxnet 1.9.1 · mxnet.nd.NDArray.__setitem__ · writes out of bounds · 941aa4 (known)
when       an out-of-bounds index
data [2.]   updates [3.]   i [4]
with       data[i], access=write
data       expected no write outside the operands
note       the call wrote beside its data
also in    mxnet.np.ndarray.__setitem__
known      An array of indices is not checked, so the write lands outside the data. Seen in 1.9.1.
python reproducers/941aa4.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · rejects valid input · e031d0 (known)
when       a slice that selects nothing
data [2.]
with       data[1:0]
result     expected []
error      MXNetError: Traceback (most recent call last): File "../src/ndarray/ndarray.cc", line 284
           MXNetError: Check failed: begin &lt;= end (1 vs. 0) : Invalid slicing range [1, 0)
also in    mxnet.nd.NDArray.__setitem__, mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.Tensor.__getitem__, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      In the operators behind a subscript, a length of 0 still means "unknown" or "keep this
           axis", so much that is empty raises. Seen in 1.9.1.
python reproducers/e031d0.py

mxnet 1.9.1 · mxnet.nd.NDArray.__getitem__ · rejects valid input · eb1038 (known)
when       dtype=float32, data of rank 2 or more, a slice bound outside its axis
data [[2., 3.], [4., 5.]]
with       data[-3:, 1:]
result     expected [[3.], [5.]]
error      MXNetError: MXNetError: could not construct a sub-memory
also in    mxnet.np.ndarray.__getitem__, mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.Tensor.__getitem__, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      A slice bound before the start reaches oneDNN as it is, which refuses it. Seen in 1.9.1.
python reproducers/eb1038.py

mxnet 1.9.1 · mxnet.nd.NDArray.__setitem__ · rejects valid input · 8d4447 (known)
when       access=write, data of rank 2 or more, updates with fewer axes that broadcast, None in the
           key
data [[[2.], [3.]]]   updates [[[4.]], [[5.]]]
with       data[:, :, None]
result     expected [[[4.], [5.]]]
error      ValueError: operands could not be broadcast together with remapped
           shapes[original-&gt;remapped]: (2, 1, 1) and requested shape (1, 2, 1)
also in    mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__setitem__:key, paddle.Tensor.__setitem__,
           torch.Tensor.__setitem__:key
known      With None in the key, a value that broadcasts is lined up with the wrong axes. Seen in
           1.9.1.
python reproducers/8d4447.py

mxnet 1.9.1 · mxnet.nd.NDArray.__setitem__ · rejects valid input · 520ffd (known)
when       access=fill, dtype=float64, a subnormal value
data [2.]   updates 5.562684646268003e-309
with       data[:], float64 data
result     expected [5.562684646268003e-309]
error      MXNetError: MXNetError: Out of range value for value, value='5.562684646268003e-309', in
           operator _full(name="", dtype="float64", value="5.562684646268003e-309", ctx="cpu(0)",
           shape="(1,)")
also in    mxnet.np.ndarray.__setitem__
agree with the spec: numpy.ndarray.__setitem__:key, paddle.Tensor.__setitem__,
           torch.Tensor.__setitem__:key
known      A subnormal Python number is refused as out of range. The parser does not clear errno, so
           a later infinity can be refused too. Seen in 1.9.1.
python reproducers/520ffd.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.boolean_mask" name="mxnet.nd.contrib.boolean_mask" time="1.032926">
      <system-out>300 cases checked

mxnet 1.9.1 · mxnet.np.ndarray.__getitem__ · crash · 4d0ae8 (known)
when       an empty operand, a mask in the key
data []   mask []
with       data[mask]
result     expected []
note       the process died: Segmentation fault
also in    mxnet.nd.contrib.boolean_mask
agree with the spec: numpy.ndarray.__getitem__:key, paddle.Tensor.__getitem__,
           tf.Tensor.__getitem__, tf.experimental.numpy.ndarray.__getitem__,
           torch.Tensor.__getitem__:key
known      A mask of length 0 ends the process. Seen in 1.9.1.
python reproducers/4d0ae8.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.embedding" name="mxnet.nd.Embedding" time="3.002846">
      <system-out>360 cases checked

mxnet 1.9.1 · mxnet.nd.Embedding · gradient raises · 2edd00 (known)
when       sparse=True, dtype=float64 or float16
data [[2.]]   indices [0]   cotangent [[1.]]
with       float64 data
gradient   expected a gradient
error      MXNetError: [16:57:59] ../src/executor/infer_graph_attr_pass.cc:101: Check failed:
           (rshape[eid]) == (rshape[idx.entry_id(fnode.inputs[i])]) Backward shape inconsistent with
           the forward shape
agree with the spec: paddle.nn.functional.embedding, tf.nn.embedding_lookup,
           torch.nn.functional.embedding
known      attach_grad makes a sparse gradient float32 whatever the dtype, so the backward pass
           raises. Seen in 1.9.1.
python reproducers/2edd00.py

mxnet 1.9.1 · mxnet.nd.Embedding · gradient raises · e761b8 (known)
when       sparse=True, index_dtype=int8, an operand or an axis of 128 or more elements
data [[1.], [1.], [1.], [1.], [1.], [1.], [1.], [1.], ... &lt;shape (129, 1)&gt;   indices [0]
cotangent [[1.]]
with       int8 indices
gradient   expected a gradient
error      MXNetError: Traceback (most recent call last): File
           "../src/operator/tensor/indexing_op.cc", line 434 MXNetError: Check failed: is_valid:
           Embedding input contains data out of bound
known      The sparse gradient casts the number of rows to the dtype of the indices, and then finds
           them out of bounds. Seen in 1.9.1.
python reproducers/e761b8.py</system-out>
    </testcase>
    <testcase classname="mxnet.cpu.eager.program" name="mxnet.program" time="4.210323">
      <system-out>600 cases checked

mxnet 1.9.1 · mxnet.program · wrong value · fd0226 (known)
when       a negative index, a write with index arrays, a write to an operand, the step assign
x [[1., 2., 3.], [4., 5., 6.], [7., 8., 9.]]   a [[10., 11., 12.], [13., 14., 15.], [16., 17., 18.]]
i [0, -1, 1]
program    x[i] = a
x          expected [[10., 11., 12.], [16., 17., 18.], [13., 14., 15.]]
           got [[10., 11., 12.], [16., 17., 18.], [7., 8., 9.]]
agree with the spec: numpy.program, paddle.program, torch.program
known      In an array of a key, a negative index does not count from the end, so the write lands
           outside the data. Seen in 1.9.1.
python reproducers/fd0226.py

mxnet 1.9.1 · mxnet.program · wrong gradient · b66748 (known)
when       a negative index, duplicate indices, a read with index arrays, the step subscript
cotangent [1., 1., 1., 1., 1., 1., 1.]   c [1., 2., 3., 4., 5., 6., 7.]   j [4, 1, 4, 2, 0, -6, -6]
program    d = c[j]
d/c        expected [1., 3., 1., 0., 2., 0., 0.]   got [1., 1., 1., 0., 2., 0., 0.]
agree with the spec: paddle.program, torch.program
known      The gradient of gather_nd does not count a negative index from the end. Seen in 1.9.1.
python reproducers/b66748.py</system-out>
    </testcase>
  </testsuite>
</testsuites>
