#!/usr/bin/env python3
"""Write examples/checkpoint: a small image classifier, as TensorFlow 1 code saves it in training.

Usage: make_checkpoint_example.py FOLDER   (needs TensorFlow)

It prints what the trained model predicts for an image of ones.
"""

import sys
from pathlib import Path

import tensorflow.compat.v1 as tf

BATCH = 4


def variable(name: str, initial: tf.Tensor, trainable: bool = True) -> tf.Variable:
    with tf.device("/gpu:1"):
        return tf.Variable(initial, name=name, trainable=trainable)


def batch_norm(inputs: tf.Tensor, is_training: tf.Tensor) -> tf.Tensor:
    scale, offset = variable("scale", tf.ones([4])), variable("offset", tf.zeros([4]))
    moving = [variable(name, tf.ones([4]), trainable=False) for name in ("mean", "variance")]
    outputs, *statistics = tf.cond(
        is_training,
        lambda: tf.nn.fused_batch_norm(inputs, scale, offset),
        lambda: tf.nn.fused_batch_norm(inputs, scale, offset, *moving, is_training=False),
    )
    for average, value in zip(moving, statistics, strict=True):
        tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, average.assign_sub((average - value) / 2))
    return outputs


def main(folder: Path) -> None:
    tf.disable_v2_behavior()
    tf.set_random_seed(1)
    queue = tf.FIFOQueue(BATCH, [tf.int32, tf.float32], shapes=[[], [6, 6, 1]], name="queue")
    enqueue = queue.enqueue_many([[0, 1, 2, 1], tf.random_uniform([BATCH, 6, 6, 1])])
    labels, images = queue.dequeue_many(BATCH, name="batch")
    is_training = tf.placeholder(tf.bool, [], "is_training")
    kernel = variable("kernel", tf.random_normal([3, 3, 1, 4]))
    convolved = tf.nn.conv2d(images, kernel, 1, "VALID", name="conv")
    features = tf.check_numerics(tf.nn.relu(batch_norm(convolved, is_training)), "features")
    kept = tf.nn.dropout(tf.reshape(features, [BATCH, 64], name="flat"), rate=0.5)
    logits = tf.matmul(kept, variable("weights", tf.random_normal([64, 3]) / 16), name="logits")
    tf.nn.softmax(logits, name="probabilities")
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    train = tf.train.GradientDescentOptimizer(0.01).minimize(loss, name="train")
    initializer, saver = tf.global_variables_initializer(), tf.train.Saver()
    meta_graph = saver.export_meta_graph()
    meta_graph.ClearField("meta_info_def")
    (folder / "model.ckpt.meta").write_bytes(meta_graph.SerializeToString())

    with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:
        session.run(initializer)
        for _ in range(10):
            session.run(enqueue)
            session.run([train, tf.get_collection(tf.GraphKeys.UPDATE_OPS)], {is_training: True})
        saver.save(session, str(folder / "model.ckpt"), write_meta_graph=False, write_state=False)
        feeds = {images: [[[[1]] * 6] * 6] * BATCH, is_training: False}
        flat = session.run("flat:0", feeds)
        print(session.run("probabilities:0", {kept: flat})[0])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
