-- | A program with a planted answer. The thread "hoarder" builds a large map, so
-- that collections are long, and they hold up the thread "ticker".
module Main (main) where

import Control.Concurrent (MVar, forkOn, newEmptyMVar, putMVar, takeMVar, threadDelay)
import Control.Exception (evaluate)
import Control.Monad (replicateM_, void)
import Data.List (foldl')
import qualified Data.Map.Strict as Map
import Debug.Trace (traceMarkerIO)
import GHC.Conc (labelThread)

hoard :: Int -> Map.Map Int Int
hoard size = foldl' (\table key -> Map.insert key key table) Map.empty [1 .. size]

-- | Starts a labelled thread on a capability. The result is filled when it is done.
start :: Int -> String -> IO () -> IO (MVar ())
start capability name work = do
  done <- newEmptyMVar
  thread <- forkOn capability (work >> putMVar done ())
  labelThread thread name
  pure done

main :: IO ()
main = do
  traceMarkerIO "begin"
  ticker <- start 0 "ticker" (replicateM_ 40 (threadDelay 2000))
  hoarder <- start 1 "hoarder" (void (evaluate (hoard 1000000)))
  mapM_ takeMVar [ticker, hoarder]
