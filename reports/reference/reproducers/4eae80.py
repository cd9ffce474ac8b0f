# paddle 3.3.1, paddle.program: gradient raises with a write to an operand, the step assign.
import paddle

def vjp(function, *primals):
    paddle.set_grad_enabled(True)
    for primal in primals:
        primal.stop_gradient = False
    out = function(*primals)
    return (out, lambda cotangent: paddle.grad(out, primals, cotangent, retain_graph=True, allow_unused=True))

paddle.set_device('cpu')

def program(x, v):
    x[...] = v
    return x
x = paddle.to_tensor([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], 'float32')
v = paddle.to_tensor([[7.0, 8.0, 9.0]], 'float32')
out, pullback = vjp(lambda x, v: program(x.clone(), v), x, v)
d_x, d_v = pullback(paddle.to_tensor([[1.0, 1.0, 1.0], [1.0, 1.0, 1.0]], 'float32'))
actual = d_x.numpy()
print('got', actual)
