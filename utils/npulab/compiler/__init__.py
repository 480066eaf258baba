"""Triton source to HIVM, with Huawei's compiler and no board."""
