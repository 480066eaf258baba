# Nominal figures, none measured by this project.
# Cores, L2 and HBM size: mindspore-ai/akg @6ec75bd, akg_agents/python/akg_agents/op/resources/docs/hardware/.
# 910B clocks: CANN's platform_config/Ascend910B*.ini, second-hand. No clock was found for the
#   910B2C; it is taken to be the 910B2's.
# HBM peak: TileSim's 910B1 table, as quoted in shane-kshongmo/vTriton @c54407b, configs/ascend_910b.json.
#   The 32 GB parts are taken to have half of it: the best published reads on such a board reach
#   750 to 783 GB/s (derived from the akg timings).
# 910B4-1: cores, clock and L2 from msopmodeling 1.0.9, tilesim/core/config/arc_config/910B4-1; cores, clock
#   and HBM size as LeleCheung/Ascend-Optimization @c71f86b reports its board. HBM's peak is taken to be
#   that of the other 64 GB parts.
Ascend910B1: {cube_cores: 24, vector_cores: 48, clock_mhz: 1850, l2_mib: 192, hbm_gib: 64, hbm_gb_per_s: 1638.4}
Ascend910B2: {cube_cores: 24, vector_cores: 48, clock_mhz: 1800, l2_mib: 192, hbm_gib: 64, hbm_gb_per_s: 1638.4}
Ascend910B2C: {cube_cores: 24, vector_cores: 48, clock_mhz: 1800, l2_mib: 192, hbm_gib: 64, hbm_gb_per_s: 1638.4}
Ascend910B3: {cube_cores: 20, vector_cores: 40, clock_mhz: 1800, l2_mib: 192, hbm_gib: 64, hbm_gb_per_s: 1638.4}
Ascend910B4: {cube_cores: 20, vector_cores: 40, clock_mhz: 1500, l2_mib: 96, hbm_gib: 32, hbm_gb_per_s: 819.2}
Ascend910B4-1: {cube_cores: 20, vector_cores: 40, clock_mhz: 1650, l2_mib: 192, hbm_gib: 64, hbm_gb_per_s: 1638.4}
Ascend910_9362: {cube_cores: 20, vector_cores: 40, clock_mhz: 1500, l2_mib: 168, hbm_gib: 32, hbm_gb_per_s: 819.2}
Ascend910_9372: {cube_cores: 20, vector_cores: 40, clock_mhz: 1800, l2_mib: 192, hbm_gib: 64, hbm_gb_per_s: 1638.4}
Ascend910_9381: {cube_cores: 24, vector_cores: 48, clock_mhz: 1800, l2_mib: 192, hbm_gib: 64, hbm_gb_per_s: 1638.4}
Ascend910_9382: {cube_cores: 24, vector_cores: 48, clock_mhz: 1800, l2_mib: 192, hbm_gib: 64, hbm_gb_per_s: 1638.4}
Ascend910_9391: {cube_cores: 24, vector_cores: 48, clock_mhz: 1850, l2_mib: 192, hbm_gib: 64, hbm_gb_per_s: 1638.4}
Ascend910_9392: {cube_cores: 24, vector_cores: 48, clock_mhz: 1850, l2_mib: 192, hbm_gib: 64, hbm_gb_per_s: 1638.4}
