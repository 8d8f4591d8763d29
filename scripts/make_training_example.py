#!/usr/bin/env python3
"""Write examples/training.pbtxt: a small classifier's training graph, as TensorFlow exports it.

Usage: make_training_example.py OUT   (needs TensorFlow)
"""

import sys

import tensorflow.compat.v1 as tf


def dense(name: str, inputs: tf.Tensor, width: int) -> tf.Tensor:
    with tf.variable_scope(name):
        shape = [inputs.shape[1], width]
        with tf.device("/job:ps"):
            initializer = tf.random_normal_initializer(seed=1)
            weights = tf.get_variable("weights", shape, initializer=initializer)
        return tf.matmul(inputs, weights)


def main(path: str) -> None:
    with tf.Graph().as_default(), tf.device("/job:worker"):
        queue = tf.FIFOQueue(64, [tf.int32, tf.float32], shapes=[[], [4]], name="queue")
        enqueue = queue.enqueue([tf.constant(1, name="label"), tf.ones([4], name="sample")])
        tf.train.add_queue_runner(tf.train.QueueRunner(queue, [enqueue]))
        labels, features = queue.dequeue_up_to(16, name="batch")
        hidden = tf.check_numerics(tf.nn.relu(dense("hidden", features, 8)), "hidden layer")
        logits = dense("logits", hidden, 3)
        tf.nn.softmax(logits, name="probabilities")
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(
            labels=labels, logits=logits, name="loss"
        )
        tf.train.GradientDescentOptimizer(0.1).minimize(losses, name="train")
        tf.global_variables_initializer()
        meta_graph = tf.train.Saver().export_meta_graph()
    meta_graph.ClearField("meta_info_def")
    for node in meta_graph.graph_def.node:
        node.attr.pop("_output_shapes", None)
    with open(path, "w", encoding="utf-8") as file:
        file.write(f"# Written by scripts/make_training_example.py.\n\n{meta_graph}")


if __name__ == "__main__":
    main(sys.argv[1])
