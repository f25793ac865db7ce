-- | A program for ghc-stack-profiler, with planted answers. The thread "smith" spends three
-- times as long in 'hammer' as in 'polish', and "customer" waits for it in 'awaitOrder'.
--
-- The logs are named for the profiler's version. They were made with GHC 9.10.3 and
-- -O -threaded -finfo-table-map, and run as: env -i ./forge +RTS -N2 -A32m -l
module Main (main) where

import Control.Concurrent (MVar, forkOn, newEmptyMVar, putMVar, takeMVar)
import Control.Exception (evaluate)
import GHC.Conc (labelThread)
import GHC.Stack.Profiler

-- | It allocates, since a thread that does not cannot be stopped for a sample.
strike :: Int -> IO Integer
strike times = evaluate (foldl' (\heat n -> (heat * 31 + n) `mod` 1009) 0 [1 .. toInteger times])
{-# NOINLINE strike #-}

-- A tail call would leave no frame, so each of these has something left to do.
hammer, polish, forge :: Int -> IO Integer
hammer size = strike (3 * size) >>= evaluate . (+ 1)
{-# NOINLINE hammer #-}
polish size = strike size >>= evaluate . (+ 2)
{-# NOINLINE polish #-}
forge size = do
  blade <- hammer size
  shine <- polish size
  evaluate (blade + shine)
{-# NOINLINE forge #-}

awaitOrder :: MVar Integer -> IO Integer
awaitOrder order = takeMVar order >>= evaluate . (+ 3)
{-# NOINLINE awaitOrder #-}

main :: IO ()
main = withRootStackProfiler True $ \manager -> withStackProfiler manager (SampleIntervalMs 10) $ do
  order <- newEmptyMVar
  paid <- newEmptyMVar
  forkOn 0 (awaitOrder order >>= putMVar paid) >>= (`labelThread` "customer")
  forkOn 1 (forge 2500000 >>= putMVar order) >>= (`labelThread` "smith")
  takeMVar paid >>= print
